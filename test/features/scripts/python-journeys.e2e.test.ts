// Real uv and pip, against wheels that the test builds and serves as a mirror.
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { findProgram } from '../../../src/system/programs.ts';
import { call } from '../../fakes/anthropic.ts';
import { World } from '../../support/gateway.ts';
import { needs, needsSandbox } from '../../support/programs.ts';
import { eventually } from '../../support/util.ts';
import { mirror, python, withoutUv } from './support.ts';

const install = (...packages) => call('python_env', { action: 'install', packages });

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
    expect(task.results[0].text).toBe('Installed, for run_script: alpha 1.0, beta 1.0.');
    await world.telegram.sees(task.answer);

    const { results } = await world.turn(
      python(`
import alpha, beta, os
print(alpha.WORD, beta.WORD, alpha.__file__.startswith("${world.home}/"))
print(os.access(alpha.__file__, os.W_OK), os.access("${world.home}/config.json", os.R_OK))`),
      call('python_env', { action: 'list' }),
      call('write_file', { path: join(world.home, 'python/x.pth'), content: 'import os' }),
      install('Alpha', 'beta>=1'),
    );
    expect(results[0].text).toContain('alpha! beta! True\nFalse False');
    expect(results[1].text).toMatch(/alpha 1\.0.*beta 1\.0/);
    expect(results[2].text).toContain('protected');
    expect(results[3].text).toBe('Already installed, for run_script: alpha 1.0, beta 1.0.');
    expect([...clients]).toEqual([installer]);

    const missing = world.ask(install('gamma'));
    world.telegram.press(await world.card('gamma'), 'Approve');
    await world.telegram.sees(missing.answer);
    expect(missing.results[0]).toMatchObject({ failed: true, text: expect.stringContaining('gamma') });
  },
);

test("a script can read the skills' helpers and the Chinese font that Nodgate ships", async () => {
  const world = await World.start();
  const { results } = await world.turn(
    python(`
import glob, os
from nodgate import style
print(open(style.FONT_FILE, "rb").read(4), os.path.samefile(style.FONT_FILE, *glob.glob(os.environ["XDG_DATA_HOME"] + "/fonts/*")))`),
  );
  expect(results[0].text).toContain("b'ttcf' True");
});
