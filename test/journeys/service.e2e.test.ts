// The PATH here holds stand-ins and three harmless programs, so no real service manager can be reached.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/system/programs.ts';
import { BIN, World } from '../support/gateway.ts';
import { needs } from '../support/programs.ts';
import { eventually } from '../support/util.ts';

/** The real program, since a version manager's shim needs a full PATH. */
const python = spawnSync('python3', ['-c', 'import sys; print(sys.executable)']).stdout?.toString().trim();
const posingAs = (platform) =>
  `--import=data:text/javascript,${encodeURIComponent(`Object.defineProperty(process,"platform",{value:"${platform}"})`)}`;

async function desk({ platform = 'linux', ...state } = {}) {
  const world = await World.create();
  const bin = join(world.root, 'bin 50% $HOME "a" & <b>');
  mkdirSync(bin);
  for (const name of ['systemctl', 'loginctl', 'launchctl', 'systemd-inhibit'])
    symlinkSync(resolve('test/fakes/service-managers.mjs'), join(bin, name));
  for (const name of ['cat', 'true']) symlinkSync(findProgram([name], process.env), join(bin, name));
  symlinkSync(process.execPath, join(bin, 'node'));
  world.write(join(bin, 'state.json'), JSON.stringify({ pids: {}, enabled: [], python, ...state }));
  world.env.PATH = bin;
  const manager = () => JSON.parse(world.read(join(bin, 'state.json')));
  onTestFinished(() => {
    for (const pid of Object.values(manager().pids)) spawnSync('/bin/sh', ['-c', `kill -9 ${pid}`]);
  });
  const run = async (line, env) => {
    const command = world.spawn(line.split(' '), { env: { NODE_OPTIONS: posingAs(platform), ...env } });
    return { code: await command.exited, output: command.output };
  };
  const units = join(world.root, '.config/systemd/user');
  return { world, bin, manager, run, units, journal: () => world.read(join(bin, 'journal')) };
}

/** A copy of the build, installed in `folder`. */
function installedIn(folder) {
  const root = resolve(dirname(BIN), '../..');
  for (const name of ['dist', 'package.json']) cpSync(join(root, name), join(folder, name), { recursive: true });
  for (const name of ['node_modules', 'config']) symlinkSync(join(root, name), join(folder, name));
  return join(folder, 'dist/cli/main.js');
}

const installWith = (script, world) =>
  spawnSync(process.execPath, [script, 'service', 'install'], {
    env: { ...world.env, NODE_OPTIONS: posingAs('linux') },
    encoding: 'utf8',
  });

describe('systemd', () => {
  test('runs the gateway with the keys of the installing shell, updates, and uninstalls', async () => {
    const { world, bin, manager, run, units, journal } = await desk();
    world.configure({
      channels: { telegram: { token: `\${MY_BOT}` } },
      providers: { anthropic: { apiKey: undefined } },
    });
    const shell = {
      MY_BOT: world.telegram.token,
      ANTHROPIC_API_KEY: world.model.apiKey,
      https_proxy: 'http://me:pa55word@127.0.0.1:9',
      UNRELATED: 'not-for-the-service',
    };
    const first = await run('service install --keep-awake', shell);
    expect(first).toMatchObject({ code: 0, output: expect.stringContaining('channel telegram: up') });
    expect(manager()).toMatchObject({ enabled: ['nodgate.service'], linger: true });
    await world.turn();
    await eventually('sleep to be held off', () => world.read(join(bin, 'sleep')) === 'held off');
    const open = world.read(join(units, 'nodgate.service')) + journal() + first.output;
    for (const value of Object.values(shell)) expect(open).not.toContain(value);
    expect(open + world.read(join(world.home, 'logs/nodgate.log'))).not.toContain('#token=');
    expect(world.read(join(world.home, 'service-env.json'))).toContain(shell.https_proxy);
    expect(world.read(join(world.home, '.env'))).not.toContain('UNRELATED');
    for (const name of ['.env', 'service-env.json']) expect(statSync(join(world.home, name)).mode & 0o777).toBe(0o600);

    expect(open).toContain('Environment="MALLOC_ARENA_MAX=1"');
    const before = manager().pids['nodgate.service'];
    const second = await run('service install');
    expect(second.output).toContain(`pid ${manager().pids['nodgate.service']}`);
    expect(second.output).not.toContain(`pid ${before}`);
    await eventually('sleep to be allowed', () => world.read(join(bin, 'sleep')) === 'allowed');
    await world.turn();

    expect((await run('service uninstall')).code).toBe(0);
    expect([readdirSync(units), manager().enabled, (await run('status')).code]).toEqual([[], [], 3]);
    expect((await run('service uninstall')).output).toContain('No service is installed');
  });

  test('a second home has its own unit, and odd characters in paths survive', async (context) => {
    const { world, run, units } = await desk();
    world.env.NODGATE_HOME = join(world.root, `home 100% \${X} "q" \\ 家`);
    const result = installWith(installedIn(join(world.root, `app %h \${HOME} $x`)), world);
    expect(result.stdout).toContain('No chat app is set up yet');
    expect((await run('status')).code).toBe(0);
    const [name] = readdirSync(units);
    expect(name).toMatch(/^nodgate-[\da-f]{8}\.service$/);

    const analyze = findProgram(['systemd-analyze'], process.env);
    needs(context, analyze, 'systemd-analyze');
    const verdict = spawnSync(analyze, ['verify', '--man=no', join(units, name)], { encoding: 'utf8' });
    expect([verdict.status, verdict.stderr.includes(name)]).toEqual([0, false]);
  });

  test('waits for a gateway in a terminal and for a broken config, then takes over; refusals are explained', async () => {
    const { world, manager, run, journal } = await desk({ refuses: true });
    await world.start();
    const { output } = await run('service install --keep-awake');
    for (const words of ['Ctrl+C', 'sudo loginctl enable-linger', 'may still sleep']) expect(output).toContain(words);
    await eventually('it to wait', () => journal().includes('other gateway'));
    world.write(join(world.home, 'config.json'), '{ "langauge": "en" }');
    await world.kill('SIGTERM');
    await eventually('it to name the fault', () => journal().includes('langauge'));
    world.configure({});
    await world.turn();
    expect(JSON.parse((await run('status --json')).output).pid).toBe(manager().pids['nodgate.service']);
    expect(journal().match(/Waiting for the config/g)).toHaveLength(1);
  });

  test('nothing is installed from an npx cache, with a broken config, or without systemd', async () => {
    const { world, bin, manager, run, units } = await desk();
    const cached = installWith(installedIn(join(world.root, '.npm/_npx/1a2b')), world);
    expect(cached).toMatchObject({ status: 1, stderr: expect.stringContaining('npm link') });
    const refusal = (words) => ({ code: 1, output: expect.stringContaining(words) });
    world.configure({ langauge: 'en' });
    expect(await run('service install')).toEqual(refusal('langauge'));
    world.write(join(bin, 'state.json'), JSON.stringify({ ...manager(), noBus: true }));
    expect(await run('service install')).toEqual(refusal('not through su or sudo'));
    rmSync(join(bin, 'systemctl'));
    expect(await run('service install')).toEqual(refusal('has no systemd'));
    expect(await run('service frob')).toEqual(refusal('Usage'));
    expect(existsSync(units)).toBe(false);
  });
});

test('launchd installs, updates with its output file rotated, and uninstalls', async (context) => {
  needs(context, python, 'python3');
  const { world, run } = await desk({ platform: 'darwin' });
  expect((await run('service install')).output).toContain('channel telegram: up');
  const output = join(world.home, 'logs/service.log');
  world.write(output, 'x'.repeat(10 * 1024 * 1024));
  expect((await run('service install')).output).toContain('running as a service');
  expect([statSync(output).size, statSync(`${output}.1`).size]).toEqual([0, 10 * 1024 * 1024]);
  await world.turn();
  expect((await run('service uninstall')).code).toBe(0);
  expect([readdirSync(join(world.root, 'Library/LaunchAgents')), (await run('status')).code]).toEqual([[], 3]);
});
