import type { DocumentFile, Reading } from '../../contract.ts';
import { fromOmml } from '../office/equations.ts';
import { descriptionIn, graphicText, plainText } from '../office/graphics.ts';
import { formatNumber } from '../office/list-numbers.ts';
import { LinkedXml, OfficePackage } from '../office/package.ts';
import { Story, type Style, sign } from '../office/story.ts';
import type { XmlElement } from '../office/xml.ts';
import { isTrue } from '../sheets/xml-stream.ts';
import { type Slide, slidesText } from './slides.ts';

export { extract } from '../office/package.ts';

/** By the start of a scheme's name, such as `alphaLcParenR`. */
const NUMBER_FORMATS = {
  alphaLc: 'lowerLetter',
  alphaUc: 'upperLetter',
  romanLc: 'lowerRoman',
  romanUc: 'upperRoman',
  circleNum: 'decimalEnclosedCircle',
  ea1: 'chineseCounting',
};

interface Place {
  file: LinkedXml;
  story: Story;
  style: Style;
  /** Which shapes are read, by their kind of placeholder. */
  shows(placeholder: string | undefined): boolean;
}

function isFalse(value: string | undefined): boolean {
  return value === '0' || value === 'false';
}

function numberLabel(number: number, scheme: string): string {
  const text = formatNumber(
    number,
    Object.entries(NUMBER_FORMATS).find(([start]) => scheme.startsWith(start))?.[1] ?? 'decimal',
  );
  if (scheme.endsWith('ParenBoth')) return `(${text})`;
  return text + (scheme.endsWith('ParenR') ? ')' : scheme.endsWith('Period') ? '.' : '');
}

/** A link to another slide has an `action`, and no address. */
function linkOf(properties: XmlElement | undefined, file: LinkedXml): string | undefined {
  const { id, action = '' } = properties?.child('hlinkClick')?.attributes ?? {};
  return action.includes('jump') ? undefined : file.target(id);
}

function addRun(run: XmlElement, place: Place): void {
  const { file, story, style } = place;
  const properties = run.child('rPr');
  const { strike = 'noStrike', baseline = '0' } = properties?.attributes ?? {};
  const rise = Number.parseFloat(baseline);
  if (run.name === 'br') story.add('\n', style);
  else if (run.name === 'm') story.addSign(sign('Equation', run.children().map(fromOmml).join('')), style);
  else if (run.name === 'AlternateContent')
    for (const inner of run.children()[0]?.children() ?? []) addRun(inner, place);
  else {
    const script = rise > 0 ? 'super' : rise < 0 ? 'sub' : undefined;
    story.add(run.child('t')?.text ?? '', {
      ...style,
      link: linkOf(properties, file) ?? style.link,
      struck: strike !== 'noStrike',
      script,
    });
  }
}

function addText(body: XmlElement | undefined, place: Place, { depth = 0, isTitle = false }): void {
  const counts: (number | undefined)[] = [];
  for (const paragraph of body?.children('p') ?? []) {
    if (!paragraph.all('t').some(({ text }) => text.trim())) continue;
    const level = Math.min(Math.max(Number(paragraph.child('pPr')?.attributes.lvl) || 0, 0), 8);
    const { type, startAt = '1' } = paragraph.child('pPr', 'buAutoNum')?.attributes ?? {};
    counts.length = level + 1;
    const count = type ? (counts[level] ?? 0) + 1 : 0;
    counts[level] = count;
    const bullet = level > 0 || paragraph.child('pPr', 'buChar') ? '-' : undefined;
    for (const run of paragraph.children()) addRun(run, place);
    const label = type ? numberLabel(count + Number(startAt) - 1, type) : bullet;
    place.story.endParagraph({ depth, level, label, heading: isTitle ? 1 : undefined });
  }
}

function addTable(table: XmlElement, place: Place): void {
  for (const row of table.children('tr')) {
    for (const cell of row.children('tc')) {
      const { hMerge, vMerge } = cell.attributes;
      if (!isTrue(hMerge) && !isTrue(vMerge)) addText(cell.child('txBody'), place, { depth: 1 });
      place.story.endCell(1);
    }
    place.story.endRow(1);
  }
  place.story.endParagraph();
}

/** The part of a shape that says what it is. Its name depends on the kind of shape. */
function identityOf(shape: XmlElement): XmlElement | undefined {
  return shape.children().find(({ name }) => name.startsWith('nv'));
}

function placeholderOf(shape: XmlElement): string | undefined {
  const placeholder = identityOf(shape)?.child('nvPr', 'ph');
  return placeholder && (placeholder.attributes.type ?? 'body');
}

function isTitle(shape: XmlElement): boolean {
  return /^(title|ctrTitle)$/.test(placeholderOf(shape) ?? '');
}

function signOf(shape: XmlElement, file: LinkedXml): string {
  const identity = identityOf(shape);
  const description = descriptionIn(identity?.child('cNvPr'));
  const content = shape.child('graphic', 'graphicData')?.children()[0];
  const picture = (
    shape.child('blipFill') ??
    shape.child('spPr', 'blipFill') ??
    shape.child('bgPr', 'blipFill')
  )?.child('blip');
  const [object] = shape.all('oleObj');
  if (object) return file.objectSign(object);
  if (content) return graphicText(content, file, description) ?? sign('Drawing', description);
  if (identity?.child('nvPr')?.children('videoFile', 'audioFile').length) return sign('Video or sound', description);
  if (picture)
    return file.files.fileSign(
      shape.name === 'bg' ? 'Background picture' : 'Picture',
      file.target(picture.attributes.embed),
      description,
    );
  if (shape.name === 'contentPart') return sign('Handwriting, not read');
  return description && !plainText(shape) ? sign('Drawing', description) : '';
}

function addShapes(group: XmlElement | undefined, outer: Place): void {
  const shapes = group?.children('sp', 'pic', 'graphicFrame', 'grpSp', 'contentPart', 'AlternateContent') ?? [];
  for (const shape of [...shapes.filter(isTitle), ...shapes.filter((each) => !isTitle(each))]) {
    const properties = identityOf(shape)?.child('cNvPr');
    const hidden = outer.style.hidden || isTrue(properties?.attributes.hidden);
    const place = { ...outer, style: { hidden, link: linkOf(properties, outer.file) } };
    const table = shape.child('graphic', 'graphicData', 'tbl');
    if (shape.name === 'AlternateContent') addShapes(shape.children()[0], place);
    else if (shape.name === 'grpSp') addShapes(shape, place);
    else if (!place.shows(placeholderOf(shape))) continue;
    else if (table) addTable(table, place);
    else {
      const line = signOf(shape, place.file);
      place.story.addSign(line, place.style);
      if (line) place.story.endParagraph();
      addText(shape.child('txBody'), place, { isTitle: isTitle(shape) });
    }
  }
}

function textOf(file: LinkedXml | undefined, shows: Place['shows']): string {
  if (!file) return '';
  const story = new Story();
  addShapes(file.root?.child('cSld', 'spTree'), { file, story, style: {}, shows });
  const background = shows(undefined) && file.root?.child('cSld', 'bg');
  if (background) story.aside(signOf(background, file));
  return story.text();
}

/** Comments have an older and a newer form, and only the newer has replies. */
function commentsOn(slide: LinkedXml, authors: Map<string | undefined, string | undefined>): string {
  const story = new Story();
  for (const thread of slide.related('comments')?.root?.children('cm') ?? []) {
    for (const comment of [thread, ...thread.all('reply')]) {
      const text = comment.child('text')?.text ?? plainText(comment.child('txBody'));
      story.comment('', authors.get(comment.attributes.authorId), text, thread.attributes.status === 'resolved');
    }
  }
  return story.text();
}

/** A slide also shows what is drawn on its layout and master, apart from their placeholders. */
function templateOf(slide: LinkedXml): string[] {
  const layout = isFalse(slide.root?.attributes.showMasterSp) ? undefined : slide.related('slideLayout');
  const master = isFalse(layout?.root?.attributes.showMasterSp) ? undefined : layout?.related('slideMaster');
  return [layout, master].map((file) => textOf(file, (placeholder) => !placeholder));
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  const files = await OfficePackage.open(data);
  const main = LinkedXml.main(files, 'ppt/presentation.xml');
  if (main.root?.name !== 'presentation') throw new Error('it holds no presentation');
  const people = ['commentAuthors', 'authors'].flatMap((type) => main.related(type)?.root?.children() ?? []);
  const authors = new Map(people.map(({ attributes: { id, name } }) => [id, name]));
  const slides = (main.root.child('sldIdLst')?.children('sldId') ?? []).map(({ attributes: { id } }): Slide => {
    const slide = main.linked(id);
    if (!slide?.root) return { text: sign('This slide is missing from the file'), notes: '', template: [] };
    return {
      text: [textOf(slide, (placeholder) => placeholder !== 'sldNum'), commentsOn(slide, authors)]
        .filter(Boolean)
        .join('\n'),
      notes: textOf(slide.related('notesSlide'), (placeholder) => (placeholder ?? 'body') === 'body'),
      template: templateOf(slide),
      hidden: isFalse(slide.root.attributes.show),
    };
  });
  return { text: slidesText(slides), parts: files.parts };
}
