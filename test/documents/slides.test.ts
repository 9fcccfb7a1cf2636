import { expect, test } from 'vitest';
import * as pptx from '../../src/documents/readers/slides/pptx.ts';
import { zip } from '../tools/files/documents.ts';
import { openWorkspace } from '../tools/files/workspace.ts';
import { links, sample } from './office/samples.ts';

const START = `[Slide 1 of 2]
# 新店开业
1. Open in ~~May~~ June
2. [Order](https://example.com/shop)
[Picture: The shop front]
[Comment by Sales: Is June certain?]
[On every slide of this design: 内部资料]
[Speaker notes: 先讲租金。]

[Slide 2 of 2, hidden]
Cost\t\tSum
Rent\t\t72
`;

test.each([
  ['pptx', '\n[Chart (bar): Visitors]\n[Series North: June = 120; July = 135.5]\n'],
  ['odp', '[Chart (bar): Visitors]\n\tNorth\nJune\t120\nJuly\t135.5\n'],
])('slides saved as %s are read with their notes, tables and charts', async (kind, chart) => {
  const path = `launch.${kind}`;
  const text = await openWorkspace({ [path]: sample(path) }).call('read_file', { path });
  expect(text.replace(/, part [^:]+/, '')).toBe(START + chart);
});

test('slides come in the order shown, with groups, diagrams, and the dates and percentages of charts', async () => {
  const words = (text) => `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`;
  const shape = (text, more = '') =>
    `<p:sp><p:nvSpPr><p:cNvPr ${more}/></p:nvSpPr><p:txBody>${words(text)}</p:txBody></p:sp>`;
  const graphic = (content) =>
    `<p:graphicFrame><a:graphic><a:graphicData>${content}</a:graphicData></a:graphic></p:graphicFrame>`;
  const slide = (shapes) => `<p:sld><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:sld>`;
  const cells = (format, value) => `<c:formatCode>${format}</c:formatCode><c:pt idx="0"><c:v>${value}</c:v></c:pt>`;
  const box = (id) => `<dgm:pt modelId="${id}"><dgm:t>${words(id)}</dgm:t></dgm:pt>`;
  const under = (parent, id, order) => `<dgm:cxn srcId="${parent}" destId="${id}" srcOrd="${order}"/>`;
  const data = zip({
    'ppt/presentation.xml':
      '<p:presentation><p:sldIdLst><p:sldId r:id="b" id="1"/><p:sldId id="2" r:id="a"/></p:sldIdLst></p:presentation>',
    'ppt/_rels/presentation.xml.rels': links([
      ['slide', 'slide1.xml', 'a'],
      ['slide', 'slide2.xml', 'b'],
    ]),
    'ppt/slide2.xml': slide(`<p:grpSp>${shape('In a group')}${shape('Old', 'hidden="1"')}</p:grpSp>`),
    'ppt/slide1.xml': slide(graphic('<c:chart r:id="chart"/>') + graphic('<dgm:relIds r:dm="diagram"/>')),
    'ppt/_rels/slide1.xml.rels': links([
      ['chart', 'chart.xml'],
      ['diagram', 'diagram.xml'],
    ]),
    'ppt/chart.xml': `<c:chartSpace><c:chart><c:plotArea><c:lineChart><c:ser><c:cat>${cells('yyyy/m/d', 47484)}</c:cat>
      <c:val>${cells('0.0%', 0.075)}</c:val></c:ser></c:lineChart></c:plotArea></c:chart></c:chartSpace>`,
    'ppt/diagram.xml': `<dgm:dataModel><dgm:pt modelId="top" type="doc"/>${['Sales', 'Head', 'Finance'].map(box).join('')}
      ${under('top', 'Head', 0)}${under('Head', 'Sales', 1)}${under('Head', 'Finance', 0)}</dgm:dataModel>`,
  });
  expect((await pptx.read({ name: 'a', data })).text.split('\n')).toEqual([
    ...['[Slide 1 of 2]', 'In a group', '[Hidden: Old]', '', '[Slide 2 of 2]'],
    ...['[Chart (line)]', '[Series: 2030-01-01 = 7.5%]', '[Diagram: Head (Finance; Sales)]', ''],
  ]);
});
