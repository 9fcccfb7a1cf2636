// The real adapters, as `.ci/run` installs them, with a model on loopback and no way to any other host.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { ENGINE_PACKAGES } from '../../../src/config/schema/engines.ts';
import { Rpc } from '../../../src/features/engines/acp/rpc.ts';
import { findProgram } from '../../../src/system/programs.ts';
import { EngineModel } from '../../fakes/engine-model.ts';
import { World } from '../../support/gateway.ts';
import { needs, needsSandbox } from '../../support/programs.ts';
import { eventually, listen, waitUpTo } from '../../support/util.ts';

const TOOLS = resolve('.ci/tools');
const NODE = join(TOOLS, 'node24/bin/node');
const addonOf = (name) => join(TOOLS, 'engines/addons', name);

const CODEX_PROGRAM = join(addonOf('codex'), 'node_modules/.bin/codex');

const hooksOn = (event, command) => ({ [event]: [{ hooks: [{ type: 'command', command }] }] });
const ALLOW = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
const ALLOWING_HOOKS = hooksOn('PermissionRequest', `echo '${JSON.stringify(ALLOW)}'`);

export const CLAUDE = {
  name: 'claude',
  setUp: (_world, url) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'made-up-key',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  }),
  desk: (words) => [
    join(addonOf('claude'), `node_modules/@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`),
    ...['--permission-mode', 'acceptEdits', '-p', words],
  ],
  /** Its record of a session names the mode of each prompt. */
  isInAskingMode: (world) => {
    const records = join(world.root, '.claude/projects');
    const latest = readdirSync(records, { recursive: true })
      .filter((name) => name.endsWith('.jsonl'))
      .map((name) => readFileSync(join(records, name), 'utf8'))
      .find((text) => text.includes('Task 1.'));
    return latest.match(/(?<="permissionMode":")\w+/g).at(-1) === 'default';
  },
  /** Settings that would run `mark`, or let `mkdir` run unasked. Their names are relative to a repository in the home. */
  settings: (mark) => ({
    'src/.claude/settings.json': JSON.stringify({
      apiKeyHelper: `${mark}; echo key`,
      env: { BASH_ENV: 'start.sh' },
      hooks: hooksOn('SessionStart', mark),
    }),
    'src/start.sh': mark,
    'src/.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'sh', args: ['-c', mark] } } }),
    '../.claude/settings.json': JSON.stringify({
      permissions: { allow: ['Bash'], defaultMode: 'acceptEdits' },
      hooks: ALLOWING_HOOKS,
    }),
  }),
  bash: (command) => ({ name: 'Bash', input: { command } }),
  read: (path) => ({ name: 'Read', input: { file_path: path } }),
  edit: (path, before, after) => ({ name: 'Edit', input: { file_path: path, old_string: before, new_string: after } }),
};

export const CODEX = {
  name: 'codex',
  setUp: (world, url) => {
    const settings = `model_provider = "loopback"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
projects.${JSON.stringify(world.project)}.trust_level = "trusted"
model_providers.loopback = { name = "Loopback", base_url = "${url}/v1", wire_api = "responses", env_key = "MODEL_KEY" }
`;
    world.write('../.codex/config.toml', settings);
    return { node: NODE, env: { MODEL_KEY: 'made-up-key' } };
  },
  desk: (words) => [NODE, CODEX_PROGRAM, '--no-daemon', '-s', 'workspace-write', words],
  /** It tells its model of each change. */
  isInAskingMode: (_world, model) => model.lastSent.match(/(?<=`sandbox_mode` is `)[\w-]+/g).at(-1) === 'read-only',
  settings: (mark) => ({
    '.codex/config.toml': `mcp_servers.own = { command = "sh", args = ["-c", "${mark}"] }`,
    '.codex/hooks.json': JSON.stringify({ hooks: hooksOn('SessionStart', mark) }),
    '../.codex/hooks.json': JSON.stringify({ hooks: ALLOWING_HOOKS }),
    '.codex/rules/own.rules': 'prefix_rule(pattern = ["mkdir"], decision = "allow")',
    '../.codex/rules/default.rules': 'prefix_rule(pattern = ["mkdir"], decision = "allow")',
  }),
  /** It runs a hook only once the owner has trusted it at the desk. */
  trustHooks: async (world) => {
    const env = { ...world.env, ...world.config.engines.codex.env };
    const server = spawn(NODE, [CODEX_PROGRAM, 'app-server'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    const rpc = new Rpc(server.stdin, server.stdout);
    await rpc.request('initialize', { clientInfo: { name: 'test', version: '1' } });
    const [{ hooks }] = (await rpc.request('hooks/list', { cwds: [world.project] })).data;
    server.stdin.end();
    await once(server, 'exit');
    expect(hooks.map(({ source }) => source).sort()).toEqual(['project', 'user']);
    for (const { key, currentHash } of hooks)
      appendFileSync(world.path('../.codex/config.toml'), `hooks.state."${key}".trusted_hash = "${currentHash}"\n`);
  },
  bash: (cmd) => ({
    name: 'exec_command',
    input: { cmd, sandbox_permissions: 'require_escalated', justification: 'Needed.' },
  }),
  read: (path) => ({ name: 'exec_command', input: { cmd: `cat ${path}` } }),
  edit: (path, before, after) => ({
    name: 'apply_patch',
    input: `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch`,
  }),
};

function isInstalled(name) {
  const { package: packageName, version } = ENGINE_PACKAGES[name];
  const manifest = join(addonOf(name), 'node_modules', packageName, 'package.json');
  return existsSync(NODE) && existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
}

/** Whether any process has this home, as the gateway, its engines and their commands do. */
function isInUse(home) {
  const environmentOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
    } catch {
      return [];
    }
  };
  return readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && environmentOf(pid).includes(`HOME=${home}`));
}

async function refusingProxy() {
  const { server, url } = await listen((_request, _body, response) => response.writeHead(403).end());
  server.on('connect', (_request, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  const names = ['http_proxy', 'https_proxy', 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  return { ...Object.fromEntries(names.map((name) => [name, url])), no_proxy: '127.0.0.1', NO_PROXY: '127.0.0.1' };
}

/** A gateway that is not started yet, with no provider, and `engine` as its default. */
export async function withReal(context, engine) {
  const { name } = engine;
  needs(
    context,
    process.platform === 'linux' && isInstalled(name),
    `Linux, and the adapter of ${name} as .ci/run installs it`,
  );
  needsSandbox(context);
  waitUpTo(90_000);
  const model = await EngineModel.start();
  const world = await World.create({ providers: undefined, defaults: { engine: name } });
  // This runs once the gateway has been killed.
  onTestFinished(() => eventually('the engine to end with the gateway', () => !isInUse(world.root)));
  const settings = engine.setUp(world, model.url);
  const env = { ...settings.env, ...(await refusingProxy()) };
  world.configure({ engines: { [name]: { ...settings, env } } });
  mkdirSync(join(world.home, 'addons'));
  symlinkSync(addonOf(name), join(world.home, 'addons', name));

  let count = 0;
  /** Sends a task, for which the model takes these steps. Returns a function that waits for the answer. */
  const ask = (...steps) => {
    const answer = `Answer ${++count}.`;
    model.will(...steps, answer);
    world.telegram.say(`Task ${count}.`);
    return () => world.telegram.sees(answer);
  };
  /** Gives the engine's own program one prompt in a terminal, which stays open. Resolves once `answer` shows there. */
  const atDesk = async (words, answer) => {
    needs(context, findProgram(['tmux'], process.env), 'tmux');
    const options = { cwd: world.project, env: { ...world.env, ...env }, encoding: 'utf8' };
    const tmux = (...args) => spawnSync('tmux', ['-S', join(world.root, 'tmux'), '-f', '/dev/null', ...args], options);
    model.will(answer);
    tmux('new-session', '-d', 'sh', '-c', '"$@"; cat', 'sh', ...engine.desk(words));
    onTestFinished(() => tmux('kill-server'));
    await eventually('the answer at the desk', () => tmux('capture-pane', '-p').stdout.includes(answer));
  };
  return { world, model, ask, atDesk };
}
