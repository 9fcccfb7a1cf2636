// Pictures read by a model or by an OCR service.
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FakePaddleOcr } from '../../fakes/paddle-ocr.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { CELLS, cellBox, chart, note, TABLE_HTML, TOFU, table } from './pictures.ts';
import { resultOf } from './support.ts';

async function withService() {
  const service = await FakePaddleOcr.start();
  const world = await InProcessWorld.start({
    vision: { reader: 'service', service: { baseUrl: service.url, apiKey: service.apiKey } },
  });
  return { world, service };
}

test('the chat model reads a shrunk, upright photo, and its boxes are scaled back', async () => {
  const world = await InProcessWorld.start();
  const look = world.model.script('List each line', '```json\n[{"text":"出口","box":[10,20,110,60]}]\n```');
  const photo = sharp(await note())
    .resize(3136, 2000)
    .withMetadata({ orientation: 6 })
    .jpeg()
    .toBuffer();
  const { text } = await resultOf(world, 'read_image', { path: 'a.jpg', mode: 'layout' }, photo);
  expect(text).toContain('[20,40,220,120] 出口');
  const [{ source }] = look.requests[0].messages[0].content;
  expect(await sharp(Buffer.from(source.data, 'base64')).metadata()).toMatchObject({ width: 1000, height: 1568 });
});

test("the model's reading is paid from the turn's budget", async () => {
  const world = await InProcessWorld.start({ limits: { turnUsd: 1 } });
  const look = world.model.script('Transcribe all', { blocks: ['Dear'], usage: { output_tokens: 1_000_000 } });
  world.write('a.png', await note());
  const read = call('read_image', { path: 'a.png' });
  world.ask(read, read);
  await world.card('This task has cost');
  expect(look.requests).toHaveLength(1);
});

test("a service's lines fill the table's cells, and a wrong token is named", async () => {
  const { world, service } = await withService();
  service.lines = CELLS.filter((cell) => cell[4]).map((cell) => {
    const [x, y, width, height] = cellBox(cell);
    return { text: cell[4], box: [x + 20, y + 15, x + width - 20, y + height - 15] };
  });
  expect((await resultOf(world, 'read_image', { path: 't.png', mode: 'table' }, table())).text).toContain(TABLE_HTML);
  expect((await resultOf(world, 'read_image', { path: 't.png', mode: 'layout' })).text).toContain(
    '[220,55,500,85] Sales',
  );
  expect(service.requests[0]).toMatchObject({ useDocUnwarping: false, useDocOrientationClassify: false });
  service.apiKey = 'another';
  expect(await resultOf(world, 'read_image', { path: 't.png' })).toEqual({
    failed: true,
    text: expect.stringContaining('Check vision.service.apiKey'),
  });
});

test("a model's second look adds findings and softens a miss, but neither hides a defect nor passes by babbling", async () => {
  const { world } = await withService();
  const checked = async (says, expected, changes?) => {
    world.model.script('Inspect the text', says);
    return (await resultOf(world, 'check_image', { path: 'c.png', expected }, chart(changes))).text;
  };
  expect(await checked('[]', [])).toMatch(/^pass \(checked by the OCR service and .+\)$/);
  expect(await checked('[{"kind":"overlapping","detail":"the legend","certain":true}]', [])).toMatch(
    /^fail.*\n- overlapping: the legend/,
  );
  expect(await checked('[]', ['Pale note'])).toMatch(/^warn.*\n- missing \(perhaps\)/s);
  expect(await checked('[]', [], { title: TOFU })).toMatch(/^fail.*\n- garbled/);
  expect(await checked('Looks nice!', ['Pale note'])).toMatch(
    /^fail \(checked by the OCR service\).*did not answer in the form/s,
  );
});
