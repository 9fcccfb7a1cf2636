import { truncateSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { FULL_AUTO } from '../journeys/kit.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { zip } from '../tools/files/documents.ts';
import { pdfOf, SCAN, textAt } from './pdfs.ts';
import { xlsxOf } from './workbooks.ts';

/** 128 by 64 pixels, red on the left and blue on the right. */
const HEIC = Buffer.from(
  'AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAUJtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAAA5waXRtAAAAAAABAAAAImlsb2MAAAAAREAAAQABAAAAAAFmAAEAAAAAAAAAKAAAACNpaW5mAAAAAAABAAAAFWluZmUCAAAAAAEAAGh2YzEAAAAAwmlwcnAAAACkaXBjbwAAAHhodmNDAQNwAAAAAAAAAAAAHvAA/P34+AAADwMgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQCEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoBAgQWW6kkprm4EBAwIAAAMAAgAAAwACECIAAQAHRAHBcrAiQAAAABRpc3BlAAAAAAAAAIAAAABAAAAAEHBpeGkAAAAAAwgICAAAABZpcG1hAAAAAAAAAAEAAQOBAoMAAAAwbWRhdAAAACQoAa8ZgPd8hTf/+KGH/mta/6/BXita7//cdrX62zX/hxPRrJg=',
  'base64',
);

const read = (path, rest) => call('read_file', { path, ...rest });
const rows = (count) => Array.from({ length: count }, (_, at) => `<row><c><v>${at + 1}</v></c></row>`).join('');

/** The colour near the top left of each picture that the model was last sent, as 0 or 1 for red, green and blue. */
function coloursIn({ requests }) {
  const pictures = [...JSON.stringify(requests.at(-1).messages).matchAll(/"data":"(\/9j\/[^"]+)"/g)];
  return Promise.all(
    pictures.map(async ([, data]) => {
      const pixels = await sharp(Buffer.from(data, 'base64'))
        .extract({ left: 9, top: 9, width: 1, height: 1 })
        .raw()
        .toBuffer();
      return [...pixels].map((value) => Math.round(value / 255)).join('');
    }),
  );
}

test('the first page lists the sheets, and a sheet is chosen and paged, also inside a zip', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const workbook = xlsxOf({ 'name="明细"': rows(1200), 'name="Totals"': rows(3), 'name="Last"': rows(1) });
  world.write('a.xlsx', workbook);
  world.write('a.zip', zip({ '资料/预算.xlsx': workbook }, 'gbk'));
  world.write('huge.pdf', '%PDF-1.4');
  truncateSync(world.path('huge.pdf'), 2e8);
  const { results } = await world.turn([
    read('a.xlsx'),
    read('a.xlsx', { part: 'totals', limit: 2 }),
    read('a.xlsx', { part: 'Totals', offset: 3 }),
    read('a.xlsx', { part: 'Totals', offset: 5 }),
    read('a.xlsx', { part: 'Costs' }),
    read('a.zip', { part: '资料/预算.xlsx/Last' }),
    read('huge.pdf'),
  ]);
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringMatching(/499\n\n\[Sheets.*"明细" 1200 × 1, "Totals" 3 × 1, "Last" 1 × 1\. Lines 1-500/),
    '[Sheet Totals]\n1\n\n[Lines 1-2 (file: this part has 4 lines). Continue with offset 3.]',
    '2\n3\n',
    '[That is past the end (this part has 4 lines).]',
    expect.stringContaining('has no part "Costs". It has "明细", "Totals", "Last"'),
    '[Sheet Last]\n1\n',
    expect.stringContaining('huge.pdf is over the limit of 100 MB'),
  ]);

  world.write('a.xlsx', xlsxOf({ 'name="Changed"': rows(1) }));
  expect((await world.turn(read('a.xlsx'))).results[0].text).toContain('[Sheet Changed]');
});

test('scanned pages come as pictures, four at a time', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  world.write('a.pdf', pdfOf(textAt(50, 700, 'Cover'), ...Array(5).fill(SCAN)));
  const task = await world.turn(read('a.pdf'));
  expect(task.results[0].text).toMatch(/"page 5\.jpg"\. Lines 1-10 .*offset 11/);
  expect(await coloursIn(task)).toEqual(['000', '000', '000', '000']);
});

test("an iPhone's photo is seen when it arrives, and when it is read", async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  world.write('b.heic', HEIC);
  const task = world.model.script('What is this?', read('b.heic'), 'A flag.');
  world.telegram.say('What is this?', { document: { name: 'IMG_1.HEIC', data: HEIC } });
  await world.telegram.sees('A flag.');
  expect(await coloursIn(task)).toEqual(['100', '100']);
});

test('a secret file inside an archive is shown only after a card', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'ask' } });
  world.write('site.zip', zip({ 'app/.env': 'GREETING=quince', 'app/readme.txt': 'medlar' }));
  const task = world.ask(read('site.zip', { part: 'readme.txt' }), read('site.zip', { part: '.env' }));
  const card = await world.card('.env');
  expect(JSON.stringify(task.requests)).toContain('medlar');
  expect(JSON.stringify(task.requests)).not.toContain('quince');
  world.telegram.press(card, 'Approve');
  await world.telegram.sees(task.answer);
  expect(task.results[1].text).toContain('GREETING=quince');
});

test('the knowledge base says which scans and attachments it did not read', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  world.write('papers/lease.pdf', pdfOf(textAt(50, 700, 'Cover'), SCAN, SCAN));
  const parts = ['\nSee the offer.', 'Content-Disposition: attachment; filename=a.csv\n\n1'];
  world.write('papers/offer.eml', `Content-Type: multipart/mixed; boundary=b\n\n--b\n${parts.join('\n--b\n')}\n--b--`);
  world.telegram.say('/knowledge add papers');
  await world.telegram.sees('Added 2 documents');
  await world.telegram.sees('lease.pdf was added without its scanned pages (2)');
  await world.telegram.sees('offer.eml was added without its attachments (1)');
});
