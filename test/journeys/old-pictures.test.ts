// Pictures of earlier turns leave the request in batches, and can be seen again.
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { picture } from './kit.ts';

const picturesIn = (request) => JSON.stringify(request.messages).match(/(?<="data":")[^"]+/g) ?? [];
const idsIn = (request) => JSON.stringify(request.messages).match(/(?<=recall_picture \{\\"id\\":\\")[\d.]+/g) ?? [];
const recall = (id) => call('recall_picture', { id });

test('they stay through their own turn, leave together later, and come back by their id', async () => {
  const world = await InProcessWorld.start();
  const first = world.task();
  world.telegram.say(first.words, { photo: await picture('red') });
  await world.telegram.sees(first.answer);
  const [red] = picturesIn(first.requests[0]);
  world.write('blue.jpg', await picture('blue'));
  const reads = (count) => Array.from({ length: count }, () => call('read_file', { path: 'blue.jpg' }));
  await world.turn(reads(15));
  const many = await world.turn(reads(7));
  expect(picturesIn(many.requests.at(-1))).toHaveLength(23);

  // The fake refuses signed reasoning whose history has changed.
  const [next] = (await world.turn()).requests;
  expect([picturesIn(next).length, idsIn(next).length]).toEqual([7, 16]);
  expect(userText(next)).toContain('/input/');
  await world.restart('SIGTERM');
  const again = await world.turn(recall(idsIn(next)[0]), recall(idsIn(next)[1]), recall('1.99'));
  expect(idsIn(again.requests[0])).toEqual(idsIn(next));
  expect(picturesIn(again.requests.at(-1)).slice(-2)).toEqual([red, picturesIn(next)[0]]);
  expect(again.results.map(({ failed }) => failed)).toEqual([false, false, true]);

  await world.reply('/new');
  const stranger = await world.turn(recall(idsIn(next)[0]));
  expect(stranger.results).toMatchObject([{ failed: true, text: expect.stringContaining('has no picture') }]);
});
