import { join } from 'node:path';
import { call } from '../../fakes/anthropic.ts';
import { FULL_AUTO } from '../../journeys/kit.ts';

export const textsOf = ({ results }) => results.map(({ text }) => text);

export const source = (tools, top = '') => `import fs from 'node:fs'; ${top}
  export const tools = [${Object.entries(tools).map(
    ([name, fields]) => `{ name: '${name}', description: 'A test', inputSchema: { type: 'object' }, ${fields} }`,
  )}];`;

/** Declares whatever its input says, and leaves a file when it runs. */
export const PLIANT = source({
  act: `effects: (input) => input.effects, run: (_, { cwd }) => fs.writeFileSync(cwd + '/ran', '')`,
});
export const act = (...effects) => call('plugin__p__act', { effects });

export async function withPlugins(World, sources, changes = FULL_AUTO) {
  const world = await World.create({ plugins: Object.fromEntries(Object.keys(sources).map((n) => [n, `~/${n}`])) });
  for (const [name, text] of Object.entries(sources)) world.write(join(world.root, name, 'index.mjs'), text);
  world.configure(changes);
  await world.start();
  return world;
}
