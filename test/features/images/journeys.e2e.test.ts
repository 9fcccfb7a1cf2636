// The journeys of journeys.test.ts that need a real process or a system program.
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { addVendors } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { note } from './pictures.ts';

const BLIND = { defaults: { model: 'deepseek/deepseek-v4-pro' } };

test('a model that cannot see is led to read_image, learns how to turn it on, and is served by vision.model', async () => {
  const world = await World.create(BLIND);
  const [blind] = await addVendors(world, 'deepseek');
  await world.start();
  let turns = 0;
  async function asked() {
    const number = ++turns;
    const read = (request) =>
      call('read_image', {
        path: /[^\s"]*input\/[^\s"]+\.jpg/.exec(
          request.messages.map(({ content }) => JSON.stringify(content)).join(),
        )[0],
      });
    const task = blind.script(`Photo ${number}.`, read, `Done ${number}.`);
    world.telegram.say(task.words, {
      photo: await sharp(await note())
        .jpeg()
        .toBuffer(),
    });
    await world.telegram.sees(`Done ${number}.`);
    expect(JSON.stringify(task.requests[0].messages.at(-1))).toContain('read_image');
    return task.requests[1].messages.at(-1).content;
  }
  expect(await asked()).toMatch(/is off.*nodgate add ocr.*vision\.model.*vision\.service/);

  world.configure({ vision: { model: 'deepseek/deepseek-v4-pro' } });
  await world.restart();
  expect(await asked()).toContain('is not a model known to see');

  world.configure({ vision: { model: 'sonnet' } });
  await world.restart();
  world.model.script('Transcribe all', 'Invoice number 4821');
  expect(await asked()).toContain('Invoice number 4821');
});
