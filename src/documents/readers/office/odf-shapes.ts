// The pictures, equations and charts of an OpenDocument file.
import { posix } from 'node:path';
import { fromMathMl } from './equations.ts';
import { objectSign } from './fields.ts';
import type { OfficePackage } from './package.ts';
import { sign } from './story.ts';
import type { XmlElement } from './xml.ts';

function objectText(object: XmlElement, files: OfficePackage, description: string): string {
  if (object.name === 'plugin') return sign('Video or sound', description);
  const root =
    object.children('math', 'document')[0] ?? files.xml(posix.join(object.attributes.href ?? '-', 'content.xml'));
  if (root?.name === 'math') return sign('Equation', fromMathMl(root));
  const chart = root?.child('body', 'chart', 'chart');
  if (!chart) return objectSign(description);
  const rows = chart.all('table-row').map((row) =>
    row
      .children()
      .map((cell) => cell.child('p')?.text ?? '')
      .join('\t'),
  );
  return [
    sign(`Chart (${chart.attributes.class?.replace('chart:', '')})`, chart.child('title')?.text || description),
    ...rows,
  ].join('\n');
}

/** What a shape shows apart from its words, if anything. An object or a table also comes with a picture of itself. */
export function shapeSign(shape: XmlElement, files: OfficePackage, hasWords: boolean): string {
  const description = shape
    .children('title', 'desc')
    .map(({ text }) => text)
    .join(': ');
  const [object, image] = [shape.children('object', 'object-ole', 'plugin')[0], shape.child('image')];
  if (object) return objectText(object, files, description);
  if (image && !shape.child('table')) return files.fileSign('Picture', image.attributes.href, description);
  return description && !hasWords ? sign('Drawing', description) : '';
}
