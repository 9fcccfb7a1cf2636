// The charts and SmartArt diagrams of docx and pptx files, as the values and words that they show.

import type { LinkedXml } from './package.ts';
import { sign } from './story.ts';
import type { XmlElement } from './xml.ts';

const DAY_MS = 86_400_000;

export function plainText(element: XmlElement | undefined): string {
  const paragraphs = element?.all('p') ?? [];
  return paragraphs
    .map((paragraph) =>
      paragraph
        .all('t')
        .map(({ text }) => text)
        .join(''),
    )
    .join(' ')
    .trim();
}

/** Dates and percentages are stored as plain numbers. */
function shown(value: string, format: string, chart: XmlElement): string {
  const number = Number(value);
  if (!format || !value || !Number.isFinite(number)) return value;
  const code = format.replace(/"[^"]*"|\[[^\]]*\]|\\./g, '');
  if (code.includes('%')) return `${Number((number * 100).toPrecision(12))}%`;
  if (!/[yd]|mmm/i.test(code) || Math.abs(number) > 1e6) return String(Number(number.toPrecision(15)));
  const epoch = /^(1|true)$/.test(chart.value('date1904') ?? '') ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  return new Date(epoch + number * DAY_MS).toISOString().slice(0, 10);
}

/** The values that the chart has kept of some cells, by their position. Categories can have several levels. */
function valuesIn(cells: XmlElement | undefined, chart: XmlElement): Map<number, string> {
  const format = cells?.all('formatCode')[0]?.text ?? '';
  const values = new Map<number, string>();
  for (const point of cells?.all('pt') ?? []) {
    const at = Number(point.attributes.idx);
    values.set(at, `${shown(point.text.trim(), format, chart)} ${values.get(at) ?? ''}`.trim());
  }
  return values;
}

function seriesText(series: XmlElement, chart: XmlElement): string {
  const [labels, values] = [
    ['cat', 'xVal'],
    ['val', 'yVal'],
  ].map((names) => valuesIn(series.children(...names)[0], chart));
  const points = [...(values ?? [])].map(([at, value]) => `${labels?.get(at) ?? at + 1} = ${value}`);
  const name = series
    .child('tx')
    ?.all('v')
    .map(({ text }) => text)
    .join(' ');
  return sign(name ? `Series ${name}` : 'Series', points.join('; ') || 'its values are not stored in the file');
}

function chartText(chart: XmlElement | undefined, description: string): string {
  const area = chart?.child('chart', 'plotArea');
  const plots = area?.children().filter(({ name }) => name.endsWith('Chart')) ?? [];
  if (!chart || !area || plots.length === 0) return sign('Chart, not read', description);
  const kinds = new Set(plots.map(({ name }) => name.replace(/(3D)?Chart$/, '')));
  const titleOf = (owner?: XmlElement): string =>
    plainText(owner?.child('title')) || (owner?.child('title')?.all('v')[0]?.text ?? '');
  const axes = area.children().map(titleOf).filter(Boolean);
  return [
    sign(`Chart (${[...kinds].join(', ')})`, titleOf(chart.child('chart')) || description),
    ...(axes.length > 0 ? [sign('Axes', axes.join('; '))] : []),
    ...plots.flatMap((plot) => plot.children('ser').map((series) => seriesText(series, chart))),
  ].join('\n');
}

/** Each box is followed by those under it, in parentheses. */
function diagramText(model: XmlElement | undefined, description: string): string {
  const points = new Map(model?.all('pt').map((point) => [point.attributes.modelId, point]));
  const links = (model?.all('cxn') ?? [])
    .map(({ attributes }) => attributes)
    .filter(({ type = 'parOf' }) => type === 'parOf')
    .sort((a, b) => Number(a.srcOrd) - Number(b.srcOrd));
  const outline = (id: string | undefined): string => {
    const own = plainText(points.get(id));
    if (!points.delete(id)) return '';
    const under = links.flatMap(({ srcId, destId }) => (srcId === id && outline(destId)) || []).join('; ');
    return own && under ? `${own} (${under})` : own || under;
  };
  const top = [...points].find(([, point]) => point.attributes.type === 'doc')?.[0];
  return sign('Diagram', [top, ...points.keys()].map(outline).filter(Boolean).join('; ') || description);
}

/** Nothing if `element` is neither a chart nor a diagram. */
export function graphicText(element: XmlElement, file: LinkedXml, description: string): string | undefined {
  if (element.name === 'chart') return chartText(file.linked(element.attributes.id)?.root, description);
  return element.name === 'relIds' ? diagramText(file.linked(element.attributes.dm)?.root, description) : undefined;
}

/** The alternative text of a drawing, from its `docPr` or `cNvPr`. */
export function descriptionIn(properties: XmlElement | undefined): string {
  const { title, descr } = properties?.attributes ?? {};
  return [...new Set([title, descr])].filter(Boolean).join(': ');
}
