// What a package can lack although the checkout has it. `.ci/installed` runs this against an installed tarball.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { Desk } from '../support/console.ts';
import { BIN, buildFolder, World } from '../support/gateway.ts';
import { docx, paragraph, pdf, xlsx } from '../tools/files/documents.ts';
import { FULL_AUTO } from './kit.ts';

const ROOT = resolve(BIN, '../../..');
const PAGE = join(buildFolder(), 'console');
const read = (path) => readFileSync(resolve(ROOT, path), 'utf8');
const bundles = readdirSync(join(ROOT, 'dist'), { recursive: true })
  .filter((name) => name.endsWith('.js') && !join(ROOT, 'dist', name).startsWith(`${PAGE}/`))
  .map((name) => read(join('dist', name)));

const LOADS =
  /(?:^(?:import|export) (?:.* from )?|(?<![.\w])import\(|(?:require|meta\.url\))(?:\.resolve)?\(|library: )["']([@\w][^"']*)["']/gm;
const packageOf = (path) => /^(@[^/]+\/)?[^/]+/.exec(path)[0];
const foundBy = (pattern) => bundles.flatMap((code) => [...code.matchAll(pattern)].map(([, found]) => found));
const packagesOf = (paths) => [...new Set(paths.map(packageOf))].sort();

test('the dependencies are exactly the packages that the build loads', () => {
  const loaded = foundBy(LOADS).filter((path) => !isBuiltin(path));
  expect(packagesOf(loaded)).toEqual(Object.keys(JSON.parse(read('package.json')).dependencies).sort());
});

test('whatever is bundled brings its licence', () => {
  const bundled = packagesOf(foundBy(/^\/\/\S* \S*node_modules\/(\S+)$/gm));
  expect(bundled).toContain('zod');
  for (const name of bundled) expect(read(`${buildFolder()}/licences/${name}.txt`)).toContain('Copyright');
  expect(read(`${PAGE}/LICENSES.md`)).toContain('## preact ');
});

test('its own files, child programs and ripgrep are found, and Node warns of nothing', async () => {
  const world = await World.start({ ...FULL_AUTO, plugins: { journal: join(ROOT, 'config/plugins/journal.mjs') } });
  const agents = JSON.stringify(await world.reply('/agent'));
  for (const name of Object.keys(JSON.parse(read('config/agents.json')))) expect(agents).toContain(name);

  world.write('a.txt', 'quince jam');
  world.write('a.pdf', pdf(['疏散楼梯']));
  world.write('a.docx', docx(paragraph('damson')));
  world.write('a.xlsx', xlsx('Fruit', [['medlar']]));
  const checks = [
    [call('search_files', { query: 'quince' }), 'quince jam'],
    [call('read_file', { path: 'a.pdf' }), '疏散楼梯'],
    [call('read_file', { path: 'a.docx' }), 'damson'],
    [call('read_file', { path: 'a.xlsx' }), 'medlar'],
    [call('load_skill', { name: 'explain-with-flowchart' }), 'draw_flowchart'],
    [call('load_skill', { name: 'nodgate-manual', file: 'start/undo.md' }), '/redo'],
    [call('draw_flowchart', { dot: 'digraph { a -> b }' }), 'flowchart.png'],
    [call('plugin__journal__add_entry', { text: 'Installed' }), 'JOURNAL.md'],
  ];
  const { results } = await world.turn(...checks.map(([step]) => step));
  expect(results.map(({ text }) => text)).toEqual(checks.map(([, words]) => expect.stringContaining(words)));
  expect(world.read('JOURNAL.md')).toContain('Installed');

  const { url } = await Desk.at(world);
  const page = await (await fetch(url)).text();
  const assets = page.match(/assets\/[^"]+/g);
  expect(assets).toContainEqual(expect.stringMatching(/\.js$/));
  for (const asset of assets) expect(await (await fetch(url + asset)).text()).toBe(read(`${PAGE}/${asset}`));

  expect(world.log).not.toMatch(/\(node:\d+\)|unrecognized flag|illegal value/);
});
