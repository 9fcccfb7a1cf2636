// Converts DOT to SVG. A layout can take very long, so call this only from `flowchart-filter.entry.ts`.
import { instance } from '@viz-js/viz';
import { sanitizeSvg } from './svg.ts';

/**
 * Graphviz has no fonts here, only tables of ASCII widths, and counts every other byte as a space. Three of Verdana's
 * spaces make 1.05 em, just over a Chinese character, and its letters are as wide as any common font's.
 */
const MEASURING_FONT = 'Verdana';
const MAX = { nodes: 200, edges: 400, points: 5000 };

/** Finds a graph's own fonts, which would be measured wrongly. Comments and strings match too, so that they are skipped. */
const FONT_SETTING =
  /\/\/.*|\/\*[\s\S]*?\*\/|("(?:label)?fontname"|\b(?:label)?fontname)(?=\s*=)|(\b(?:face|FACE)="[^"]*")|"(?:[^"\\]|\\[\s\S])*"/g;

const STYLE = {
  graphAttributes: { fontname: MEASURING_FONT, pad: 0.2, nodesep: 0.35, ranksep: 0.35 },
  nodeAttributes: {
    ...{ fontname: MEASURING_FONT, shape: 'box', style: 'rounded,filled', margin: '0.16,0.08' },
    ...{ fillcolor: '#eef3fb', color: '#44618c' },
  },
  edgeAttributes: { fontname: MEASURING_FONT, fontsize: 13, color: '#555555' },
};

export interface Layout {
  svg: string;
  /** In points. A label is 14 points high. */
  width: number;
  height: number;
  warnings: string[];
}

function badDot(dot: string, message: string | undefined): Error {
  const number = Number(/line (\d+)/.exec(message ?? '')?.[1]);
  const line = dot.split('\n')[number - 1]?.trim().slice(0, 200);
  const quoted = line ? `\nLine ${number}: ${line}` : '';
  return new Error(
    `Bad DOT: ${message ?? 'it holds no graph'}.${quoted}\nThe form is: digraph { a [label="…"]; a -> b }`,
  );
}

/** Throws with the cause and the next step. */
export async function layOut(dot: string, fonts: string[]): Promise<Layout> {
  const viz = await instance();
  const source = dot.replace(FONT_SETTING, (piece, attribute?: string, face?: string) =>
    attribute ? 'unusedfont' : face ? `face="${MEASURING_FONT}"` : piece,
  );
  // Parsed without a layout first, so that a graph which is too large is refused at once.
  const parsed = viz.render(source, { format: 'dot_json', engine: 'nop' });
  if (parsed.status === 'failure') {
    const message = parsed.errors.find(({ level }) => level === 'error')?.message;
    throw badDot(dot, message);
  }
  const { objects = [], edges = [], _subgraph_cnt: groups = 0 } = JSON.parse(parsed.output);
  const nodes = objects.length - groups;
  if (nodes === 0) throw new Error('The graph has no nodes.');
  if (nodes > MAX.nodes || edges.length > MAX.edges) {
    throw new Error(
      `${nodes} nodes and ${edges.length} edges are too many: the most is ${MAX.nodes} and ${MAX.edges}. Split the chart.`,
    );
  }
  const drawn = viz.render(source, { format: 'svg', ...STYLE });
  if (drawn.status === 'failure') throw badDot(dot, drawn.errors.find(({ level }) => level === 'error')?.message);
  const [width = 0, height = 0] =
    /<svg width="(\d+)pt" height="(\d+)pt"/.exec(drawn.output)?.slice(1).map(Number) ?? [];
  if (!(width > 0 && height > 0) || Math.max(width, height) > MAX.points)
    throw new Error(`The chart is too large to read (over ${MAX.points} points). Shorten its labels, or split it.`);
  const warnings = [...new Set(drawn.errors.map(({ message }) => message.slice(0, 200)))].slice(0, 5);
  return { svg: sanitizeSvg(drawn.output, [...fonts, MEASURING_FONT]), width, height, warnings };
}
