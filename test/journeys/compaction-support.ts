import { call, userText } from '../fakes/anthropic.ts';

export const TOLD = 'was summarised';

export const isSummary = (request) => !request.tools?.length;
export const summaries = (world) => world.model.requests.filter(isSummary);
export const lastText = (world) => userText(world.model.requests.at(-1));
export const filler = (word, tokens) => `${word} `.repeat((tokens * 3) / (word.length + 1));
export const read = (path) => call('read_file', { path });

export async function start(World, changes) {
  const world = await World.create(changes);
  world.model.script('Summarise all of the above', 'The person likes apples.');
  world.write('old.txt', filler('stale', 8000));
  await world.start();
  return world;
}
