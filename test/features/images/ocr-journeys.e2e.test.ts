// Real Tesseract, through the built gateway.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test, vi } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { held } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';
import { CHART_TEXTS, chart, MONTHS, note, render, TABLE_HTML, TITLE, TOFU, table, text } from './pictures.ts';
import { addOcr, resultOf, skipWithoutOcr } from './support.ts';

skipWithoutOcr();
vi.setConfig({ testTimeout: 120_000 });

async function withOcr() {
  const world = await World.start({ vision: { reader: 'local', review: false } });
  await addOcr(world);
  return world;
}

test('reads Chinese and English, and gives boxes in the upright original of a large sideways photo', async () => {
  const world = await withOcr();
  const plain = await resultOf(world, 'read_image', { path: 'a.png' }, note());
  expect(plain.text).toContain('Invoice number 4821\n会议改到星期五下午');

  const page = await render(
    3000,
    4000,
    text(400, 600, 'Invoice number 4821', 80),
    text(1200, 3000, '会议改到星期五下午', 80),
  );
  const photo = sharp(page).rotate(-90).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  const layout = await resultOf(world, 'read_image', { path: 'b.jpg', mode: 'layout' }, photo);
  expect(layout.text).toContain('3000×4000');
  const box = JSON.parse(/(\[[\d,]+\]) 会议改到星期五下午/.exec(layout.text)[1]);
  for (const [at, wanted] of [1200, 2932, 1920, 3008].entries()) expect(Math.abs(box[at] - wanted)).toBeLessThan(40);
});

test('a table keeps its merged and empty cells, even photographed askew; one without rules keeps its columns', async () => {
  const world = await withOcr();
  const read = async (content) => (await resultOf(world, 'read_image', { path: 't.png', mode: 'table' }, content)).text;
  expect(await read(table())).toContain(TABLE_HTML);
  expect(
    await read(
      sharp(await table())
        .resize(1120)
        .rotate(2.5, { background: 'white' })
        .toBuffer(),
    ),
  ).toContain(TABLE_HTML);
  const bare = render(
    500,
    140,
    text(30, 50, 'Item'),
    text(300, 50, 'Price'),
    text(30, 100, 'Green tea'),
    text(300, 100, '35'),
  );
  expect(await read(bare)).toContain('<tr><td>Item</td><td>Price</td></tr>\n<tr><td>Green tea</td><td>35</td></tr>');
});

const long = MONTHS.map((month) => `${month} revenue in total`);

test.each([
  ['a good chart', {}, CHART_TEXTS, /^pass \(checked by local OCR\)$/],
  ['a missing title', { title: '' }, CHART_TEXTS, /^fail.*\n- missing: "各地区销售额"/],
  ['boxes for glyphs', { title: TOFU }, [], /^fail.*\n- garbled: empty boxes/],
  ['UTF-8 read as Latin-1', { title: text(220, 34, 'å„åœ°åŒºé”€å”®é¢', 18) }, [TITLE], /^fail.*\n- garbled/],
  [
    'UTF-8 read as GBK',
    { title: text(220, 34, new TextDecoder('gbk').decode(Buffer.from('中文字体测试')), 18) },
    ['中文字体测试'],
    /^fail.*\n- garbled/s,
  ],
  ['a title off the edge', { title: text(500, 34, 'Revenue by month and region', 18) }, [], /^fail.*\n- cut-off/],
  ['crowded ticks', { ticks: long, slant: 0 }, [], /^warn.*\n- overlapping/],
])('check_image on %s', async (_, changes, expected, verdict) => {
  const result = await resultOf(await withOcr(), 'check_image', { path: 'c.png', expected }, chart(changes));
  expect(result.text).toMatch(verdict);
});

test('there is one re-check, across a kill too, and the next turn starts afresh', async () => {
  const world = await withOcr();
  world.write('c.png', await render(400, 60, TOFU));
  const check = call('check_image', { path: 'c.png' });
  const second = held(check);
  const task = world.ask(check, second, check);
  await second.reached();
  await world.restart();
  second.release();
  await world.telegram.sees(task.answer);
  expect(task.results.map((result) => result.text)).toEqual([
    expect.stringContaining('check once more'),
    expect.stringMatching(/^fail.*one re-check.*warnings in your reply/s),
    expect.stringMatching(/^Not checked.*warnings in your reply/),
  ]);
  expect((await world.turn(check)).results[0].text).toContain('check once more');
});

test('/stop ends the OCR process', async () => {
  const world = await withOcr();
  // An engine that never finishes, and tells where it runs.
  const pidFile = world.path('pid');
  world.write(
    join(world.home, 'addons/ocr/load.mjs'),
    `import { writeFileSync } from 'node:fs';
writeFileSync(${JSON.stringify(pidFile)}, String(process.pid));
for (;;);`,
  );
  world.write('a.png', await note());
  world.ask(call('read_image', { path: 'a.png' }));
  const pid = Number(await eventually('the OCR process', () => world.read('pid')));
  await world.reply('/stop');
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), 20_000);
});

test('a broken add-on says how to mend it, and fetches nothing in its place', async () => {
  const world = await withOcr();
  rmSync(join(world.home, 'addons/ocr/node_modules/@tesseract.js-data'));
  expect(await resultOf(world, 'read_image', { path: 'a.png' }, note())).toEqual({
    failed: true,
    text: expect.stringMatching(/ENOENT.*nodgate add ocr/),
  });
});
