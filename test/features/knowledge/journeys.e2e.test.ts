// The journeys of journeys.test.ts that need a real process or a system program.
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { World } from '../../support/gateway.ts';
import { docx, paragraph, pdf, xlsx } from '../../tools/files/documents.ts';

const search = (query) => call('call_tool', { name: 'search_knowledge', input: { query } });
const told = (world) => JSON.stringify(world.model.requests.at(-1));

test('a folder of every format is imported across a crash, and searches cite file and place', async () => {
  const world = await World.start({ approval: { deny: ['read_file:~/project/docs/salaries.txt'] } });
  world.write('docs/fire.pdf', pdf(['总则', '疏散楼梯的净宽度']));
  world.write(
    'docs/costs.xlsx',
    xlsx('Q3', [
      ['项目', '金额'],
      ['预算', 300],
    ]),
  );
  world.write('docs/trips.docx', docx(paragraph('Hotels cost at most 90 a night.')));
  world.write('docs/old/notes.md', iconv.encode('# 安排\n会议改到周五', 'gbk'));
  world.write('docs/broken.pdf', 'no PDF at all');
  world.write('docs/salaries.txt', 'hotel salaries');
  await world.turn();
  expect(told(world)).not.toContain('keeps documents in a knowledge base');

  await world.reply('/knowledge add docs');
  await world.restart();
  const report = await world.telegram.sees('Added 4 documents');
  expect(report.text).toContain('docs/broken.pdf cannot be read as PDF');
  expect(report.silent).toBe(false);

  await world.turn(search('楼梯要多宽？预算和会议呢 "hotel" OR ('));
  for (const part of [
    'look there first',
    'fire.pdf · page 2',
    'costs.xlsx · sheet Q3',
    'notes.md · 安排 · line 1',
    'trips.docx · line 1',
  ]) {
    expect(told(world)).toContain(part);
  }
  expect(told(world)).not.toContain('salaries');
  expect((await world.reply('/knowledge list')).text).toContain('~/project/docs · 5 documents · 1 unreadable');
  expect((await world.reply('/knowledge remove fire.pdf')).text).toContain('Removed 1 document');
  expect((await world.reply('/knowledge search 楼梯')).text).toContain('Nothing found');
  expect((await world.reply('/knowledge remove docs')).text).toContain('Removed 4 documents');
  expect((await world.reply('/knowledge')).text).toContain('is empty');
});
