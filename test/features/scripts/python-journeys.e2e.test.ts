// Real uv and pip, against wheels that the test builds and serves as a mirror.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { findProgram } from '../../../src/system/programs.ts';
import { call } from '../../fakes/anthropic.ts';
import { World } from '../../support/gateway.ts';
import { needs, needsSandbox, pathWith } from '../../support/programs.ts';
import { eventually, listen, scratchFolder } from '../../support/util.ts';

const python = (code) => call('run_script', { language: 'python', code });
const install = (...packages) => call('python_env', { action: 'install', packages });

const BUILD = `
import sys, zipfile
path, name = sys.argv[1:]
with zipfile.ZipFile(path, "w") as wheel:
    wheel.writestr(f"{name}.py", f"WORD = '{name}!'")
    wheel.writestr(f"{name}-1.0.dist-info/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n")
    wheel.writestr(f"{name}-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
    wheel.writestr(f"{name}-1.0.dist-info/RECORD", "")`;

async function mirror(...names) {
  const folder = scratchFolder();
  const pages = new Map();
  for (const name of names) {
    const file = `${name}-1.0-py3-none-any.whl`;
    execFileSync('python3', ['-c', BUILD, join(folder, file), name]);
    pages.set(`/simple/${name}/`, `<!DOCTYPE html><a href="/${file}">${file}</a>`);
    pages.set(`/${file}`, readFileSync(join(folder, file)));
  }
  const clients = new Set();
  const { url } = await listen((request, _body, response) => {
    clients.add(request.headers['user-agent'].split('/')[0]);
    const type = request.url.endsWith('/') ? 'text/html' : 'application/octet-stream';
    response.writeHead(pages.has(request.url) ? 200 : 404, { 'content-type': type }).end(pages.get(request.url));
  });
  return { index: `${url}/simple`, clients };
}

/** A PATH with all that the gateway needs, and no uv. */
function withoutUv(world) {
  const folder = world.path('../bin');
  mkdirSync(folder);
  const real = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
  symlinkSync(real, join(folder, 'python3'));
  return pathWith(folder)
    .split(delimiter)
    .filter((each) => !existsSync(join(each, 'uv')))
    .join(delimiter);
}

beforeEach(needsSandbox);

const SETUPS = {
  'the config': (world, index) => world.configure({ python: { indexUrl: index }, sandbox: { commands: true } }),
  'pip.conf': (world, index) => world.write('../.config/pip/pip.conf', `[global]\nindex-url = ${index}\n`),
  UV_DEFAULT_INDEX: (world, index) => Object.assign(world.env, { UV_DEFAULT_INDEX: index }),
};

test.for([
  ['uv', 'the config'],
  ['uv', 'pip.conf'],
  ['pip', 'UV_DEFAULT_INDEX'],
])(
  '%s installs a list on one card, from the mirror in %s',
  { timeout: 180_000 },
  async ([installer, setup], context) => {
    if (installer === 'uv') needs(context, findProgram(['uv'], process.env), 'uv');
    const { index, clients } = await mirror('alpha', 'beta');
    const world = await World.create();
    SETUPS[setup](world, index);
    if (installer === 'pip') world.env.PATH = withoutUv(world);
    await world.start();
    const task = world.ask(install('alpha', 'beta >= 1.0'));
    const card = await world.card('alpha\nbeta>=1.0');
    expect(card.text).toContain(new URL(index).host);
    world.telegram.press(card, 'Approve');
    await eventually('the install', () => task.results.length > 0, 120_000);
    expect(task.results[0].text).toContain('Installed, for run_script');
    await world.telegram.sees(task.answer);

    const { results } = await world.turn(
      python(`
import alpha, beta, os
print(alpha.WORD, beta.WORD, alpha.__file__.startswith("${world.home}/"))
print(os.access(alpha.__file__, os.W_OK), os.access("${world.home}/config.json", os.R_OK))`),
      call('python_env', { action: 'list' }),
      call('write_file', { path: join(world.home, 'python/x.pth'), content: 'import os' }),
    );
    expect(results[0].text).toContain('alpha! beta! True\nFalse False');
    expect(results[1].text).toMatch(/alpha 1\.0.*beta 1\.0/);
    expect(results[2].text).toContain('protected');
    expect([...clients]).toEqual([installer]);

    const missing = world.ask(install('gamma'));
    world.telegram.press(await world.card('gamma'), 'Approve');
    await world.telegram.sees(missing.answer);
    expect(missing.results[0]).toMatchObject({ failed: true, text: expect.stringContaining('gamma') });
  },
);

test("matplotlib's settings name a Chinese font that the script can read", async (context) => {
  const fonts = findProgram(['fc-list'], process.env) && String(execFileSync('fc-list', [':lang=zh-cn:index=0']));
  needs(context, fonts, 'fontconfig and a Chinese font');
  const world = await World.start();
  const { results } = await world.turn(
    python(`
import glob, os
print(open(os.environ["MATPLOTLIBRC"]).read(), os.path.getsize(*glob.glob(os.environ["XDG_DATA_HOME"] + "/fonts/*")))`),
  );
  expect(results[0].failed).toBe(false);
  expect(fonts).toContain(/font.sans-serif: (.+?),/.exec(results[0].text)[1]);
});
