// The journeys of journeys.test.ts that need a real process or a system program.
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { chineseFont } from '../../../src/system/fonts.ts';
import { call } from '../../fakes/anthropic.ts';
import { World } from '../../support/gateway.ts';
import { needs } from '../../support/programs.ts';
import { eventually } from '../../support/util.ts';

const draw = (dot) => call('draw_flowchart', { dot });
const pathsIn = ({ text }) => text.match(/\/\S+\.(svg|png)/g);

test('a chart needs no card, goes to the chat, overwrites nothing, and its Chinese fits its box', async (context) => {
  needs(context, await chineseFont(process.env), 'a Chinese font');
  const world = await World.start();
  const label = '读取三张销售表格并且合并所有重复的客户记录然后生成报告';
  const boxed = `digraph { a [label="${label}", fontname="SimHei", fontcolor=red, color=blue] }`;
  const task = await world.turn(draw(boxed), draw('digraph { a -> b }'), draw(boxed));
  const [first, second, again] = task.results.map(pathsIn);
  expect(second[0]).toMatch(/output\/flowchart-2\.svg$/);
  expect(again).toEqual(first);
  expect(readFileSync(first[0], 'utf8')).toContain(label);
  await eventually('four files', () => world.telegram.messages.filter(({ file }) => file).length === 4);

  const { data, info } = await sharp(first[1]).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const spanOf = (channel) => {
    const columns = new Set();
    for (let at = 0; at < data.length; at += 3)
      if (data[at + channel] > 200 && data[at + 1] < 90) columns.add((at / 3) % info.width);
    return [Math.min(...columns), Math.max(...columns)];
  };
  const [text, box] = [spanOf(0), spanOf(2)];
  expect(text[0]).toBeGreaterThan(box[0]);
  expect(text[1]).toBeLessThan(box[1]);
  expect((text[1] - text[0]) / (box[1] - box[0])).toBeGreaterThan(0.8);
});
