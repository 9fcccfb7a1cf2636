import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ADDONS } from '../../src/config/schema/addons.ts';
import { importAddon, installAddon } from '../../src/system/addons.ts';
import { pathWithNpm } from '../addons/npm.ts';
import { eventually, listen, replyJson, scratchFolder } from '../support/util.ts';

const json = (path) => JSON.parse(readFileSync(path, 'utf8'));

function install(home, env, rest) {
  const { signal } = new AbortController();
  return installAddon({ home, name: 'demo', packages: { greeter: '1.0.0' }, env, signal, onOutput: () => {}, ...rest });
}

/** An npm that installs one package. Each test has a name of its own, since vitest resolves a name only once. */
const giving = (name, source) => ({
  PATH: pathWithNpm(`mkdir -p node_modules/${name}; cd node_modules/${name}
echo '{ "type": "module", "exports": "./index.js" }' > package.json; echo '${source}' > index.js`),
});

/** A registry on which every package has one version, 1.0.0, and can be loaded only by `import`. */
async function mirror() {
  const root = scratchFolder();
  const { url } = await listen((request, _body, response) => {
    const [, name, tarball] = request.url.split('/');
    const about = { name, version: '1.0.0', type: 'module', exports: { import: './index.js' } };
    if (!tarball) {
      const versions = { '1.0.0': { ...about, dist: { tarball: `${url}/${name}/package.tgz` } } };
      return replyJson(response, 200, { name, 'dist-tags': { latest: '1.0.0' }, versions });
    }
    const folder = join(root, name);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), JSON.stringify(about));
    writeFileSync(join(folder, 'index.js'), `export const name = '${name}';`);
    response.end(execFileSync('tar', ['czf', '-', name], { cwd: root }));
  });
  return url;
}

test("the real npm installs from the person's mirror, and the packages can be imported", async () => {
  const [home, user] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(user, '.npmrc'), `registry=${await mirror()}\nupdate-notifier=false\nsave=false\n`);
  const folder = await install(home, { PATH: process.env.PATH, HOME: user }, { extra: 'friend' });

  expect(json(join(folder, 'package.json')).dependencies).toEqual({ greeter: '1.0.0', friend: '1.0.0' });
  expect((await importAddon(home, 'demo', 'greeter')).name).toBe('greeter');
  expect((await importAddon(home, 'demo', 'friend')).name).toBe('friend');
});

test('the extra package is kept until another is named, and pinned versions win', async () => {
  const [home, env] = [scratchFolder(), giving('greeter', '')];
  const manifest = join(await install(home, env), 'package.json');
  writeFileSync(manifest, JSON.stringify({ dependencies: { greeter: '0.9.0', friend: '2.0.0' } }));

  await install(home, env);
  expect(json(manifest).dependencies).toEqual({ greeter: '1.0.0', friend: '2.0.0' });
  await install(home, env, { extra: 'other' });
  expect(json(manifest).dependencies).not.toHaveProperty('friend');
});

test('an install that fails or is stopped leaves the old one, and nothing else', async () => {
  const home = scratchFolder();
  await install(home, giving('old', 'export const version = 1;'));
  const abandoned = join(home, 'addons', '.installing-killed');
  mkdirSync(abandoned);
  utimesSync(abandoned, 0, 0);

  await expect(install(home, { PATH: pathWithNpm('mkdir node_modules; exit 1') })).rejects.toThrow('npm failed');
  await expect(install(home, { PATH: pathWithNpm('exit 127') })).rejects.toThrow('was not found');
  const [stop, begun] = [new AbortController(), join(home, 'begun')];
  const slow = install(home, { PATH: pathWithNpm(`touch '${begun}'; sleep 600`) }, { signal: stop.signal });
  await eventually('npm to begin', () => existsSync(begun));
  stop.abort();
  await expect(slow).rejects.toThrow('Stopped');

  expect(readdirSync(join(home, 'addons'))).toEqual(['demo']);
  expect((await importAddon(home, 'demo', 'old')).version).toBe(1);
});

test('a missing package says how to add it, and is found once it has been', async () => {
  const home = scratchFolder();
  await expect(importAddon(home, 'demo', 'late')).rejects.toThrow('late is not installed. Run: nodgate add demo');
  await install(home, giving('late', 'export const version = 2;'));
  expect((await importAddon(home, 'demo', 'late')).version).toBe(2);
});

test('a package that fails to load is named with its error', async () => {
  const home = scratchFolder();
  await install(home, giving('broken', 'throw new Error("wrong ABI");'));
  await expect(importAddon(home, 'demo', 'broken')).rejects.toThrow(/broken cannot be loaded \(wrong ABI\)/);
});

test('the wechaty that is tested is the one that is installed, from whichever registry is set', () => {
  const { packages } = json('test/addons/package-lock.json');
  for (const [name, version] of Object.entries(ADDONS.wechaty.packages)) {
    expect(packages[`node_modules/${name}`].version).toBe(version);
  }
  expect(Object.values(packages).filter(({ resolved }) => resolved)).toEqual([]);
});
