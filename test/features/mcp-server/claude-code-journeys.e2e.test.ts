// `nodgate hook`, given the events that Claude Code and Codex document.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { FakeRobot } from '../../fakes/robots.ts';
import { joinChat, labelsOf } from '../../journeys/kit.ts';
import { BIN, buildFolder, codeOf, World } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';

const FROM = { session_id: 's1', cwd: '/srv/my_shop', transcript_path: '/home/me/.claude/projects/s1.jsonl' };
const SILENT = { code: 0, output: '' };

const asking = (tool_name, tool_input) => ({ ...FROM, hook_event_name: 'PermissionRequest', tool_name, tool_input });
const BASH = asking('Bash', { command: 'rm -rf build', description: 'Clean up' });

function hook(machine, event) {
  const run = machine.spawn(['hook'], { stdin: 'pipe' });
  run.child.stdin.end(typeof event === 'string' ? event : JSON.stringify(event));
  return Object.assign(
    run.exited.then((code) => ({ code, output: run.output })),
    { child: run.child },
  );
}

async function decisionOf(run) {
  const { code, output } = await run;
  const { hookEventName, decision } = JSON.parse(output).hookSpecificOutput;
  expect([code, hookEventName]).toEqual([0, 'PermissionRequest']);
  return decision;
}

test('a request is a card in any mode and under any agent, and its decision is printed', async () => {
  const world = await World.start({
    defaults: { mode: 'full-auto' },
    agents: { looker: { tools: { allow: ['read_file'] } } },
    channels: { telegram: { agent: 'looker' } },
  });
  const approved = hook(world, BASH);
  const card = await world.card('rm -rf build');
  for (const part of ['my_shop: Run a command', '/srv/my_shop', 'Clean up', 'Asked by Claude Code'])
    expect(card.text).toContain(part);
  expect(labelsOf(card)).toEqual(['Approve', 'Deny']);
  world.telegram.press(card, 'Approve');
  expect(await decisionOf(approved)).toEqual({ behavior: 'allow' });

  const denied = hook(world, { ...BASH, transcript_path: '/home/me/.codex/sessions/a.jsonl' });
  world.telegram.say(`/deny ${codeOf(await world.card('Asked by Codex'))} keep the cache`);
  expect(await decisionOf(denied)).toEqual({ behavior: 'deny', message: expect.stringContaining('keep the cache') });
});

test('a card shows all of the input', async () => {
  const world = await World.start();
  const cases = [
    [asking('Write', { file_path: '/srv/a.txt', content: 'one\ntwo\n' }), ['/srv/a.txt', '+one\n+two']],
    [
      asking('Edit', { file_path: '/srv/b.ts', old_string: 'x = 1', new_string: 'x = 2', replace_all: true }),
      ['/srv/b.ts', '-x = 1\n+x = 2', 'replace_all: true'],
    ],
    [asking('Bash', { command: 'make', dangerouslyDisableSandbox: true }), ['dangerouslyDisableSandbox: true']],
    [asking('Bash', { command: ['git', 'push'] }), ['"push"']],
    [
      asking('apply_patch', {
        command: '*** Begin Patch\n*** Update File: c.ts\n@@\n-y = 1\n+y = 2\n*** Delete File: d.ts\n*** End Patch\n',
      }),
      ['--- c.ts\n@@\n-y = 1\n+y = 2\n--- deleted d.ts'],
    ],
    [asking('WebFetch', { url: 'https://a.example/' }), ['WebFetch', '"url": "https://a.example/"']],
  ];
  for (const [event, parts] of cases) {
    const run = hook(world, event);
    const card = await world.card(parts[0]);
    for (const part of parts) expect(card.text).toContain(part);
    world.telegram.say(`/approve ${codeOf(card)}`);
    expect(await decisionOf(run)).toEqual({ behavior: 'allow' });
  }
  const long = `echo ${'a'.repeat(700)} middle ${'b'.repeat(700)}`;
  hook(world, asking('Bash', { command: long }));
  await world.telegram.sees(long);
});

test('a plan is shown as one, and its approval gives the input back, with any edit', async () => {
  const world = await World.start();
  const input = { plan: '# Speed up\n\n1. Measure\n2. **Cache**', planFilePath: '/srv/plan.md' };
  const approved = hook(world, asking('ExitPlanMode', input));
  const card = await world.card('my_shop: Plan');
  await world.telegram.sees('1. Measure\n2. Cache');
  world.telegram.press(card, 'Approve and start');
  expect(await decisionOf(approved)).toEqual({ behavior: 'allow', updatedInput: input });

  const edited = hook(world, asking('ExitPlanMode', input));
  world.telegram.say(`/edit ${codeOf(await world.card('my_shop: Plan'))} Only measure.`);
  world.telegram.press(await world.card('Only measure.'), 'Approve and start');
  expect((await decisionOf(edited)).updatedInput).toEqual({ ...input, plan: 'Only measure.' });
});

test('a request that was answered at the desk is void, and does not hold back the next', async () => {
  const world = await World.start();
  const ran = (event) => hook(world, { ...event, hook_event_name: 'PostToolUse', tool_response: 'x'.repeat(3e6) });
  const make = asking('Bash', { command: 'make' });
  const first = hook(world, BASH);
  const card = await world.card('rm -rf build');
  const second = hook(world, make);
  await world.card('make');
  expect(await first).toEqual(SILENT);
  expect(card.text).toContain('Cancelled');
  await ran(make);
  expect(await second).toEqual(SILENT);

  const late = hook(world, BASH);
  world.telegram.press(await world.card('rm -rf build'), 'Deny');
  await late;
  await ran(BASH);
  await world.telegram.sees('ran after all');

  // Two reads can be open at once, and then both need their answer.
  const [one, two] = ['one', 'two'].map((name) => asking('WebFetch', { url: `https://${name}.example/` }));
  const fetching = hook(world, one);
  await world.card('one.example');
  const other = hook(world, two);
  await eventually('both to wait', async () => (await world.reply('/status')).text.includes('Cards waiting: 2'));
  world.telegram.press(await world.card('one.example'), 'Approve');
  expect(await decisionOf(fetching)).toEqual({ behavior: 'allow' });
  await hook(world, { ...FROM, hook_event_name: 'Stop' });
  expect(await other).toEqual(SILENT);
});

test('with no gateway, bad input, too much to show or no answer, it prints nothing and exits 0', async () => {
  const world = await World.create({ approval: { expireMinutes: 0.005 } });
  expect(await hook(world, BASH)).toEqual(SILENT);
  await world.start();
  for (const event of ['', '{oops', 'null', { ...BASH, cwd: 5 }, { ...FROM, hook_event_name: 'PreToolUse' }])
    expect(await hook(world, event)).toEqual(SILENT);
  expect(await hook(world, asking('Write', { file_path: 'a', content: 'x'.repeat(40_000) }))).toEqual(SILENT);
  await world.telegram.sees('Claude Code is waiting at the computer');
  expect(await hook(world, BASH)).toEqual(SILENT);
  await world.telegram.sees('Expired');
});

test('the card is void once the hook or the gateway is killed', async () => {
  const world = await World.start();
  const [killed, orphaned] = [
    hook(world, BASH),
    hook(world, { ...asking('Bash', { command: 'make' }), session_id: 's2' }),
  ];
  const [first, second] = [await world.card('rm -rf build'), await world.card('make')];
  killed.child.kill('SIGKILL');
  await eventually('the first card to be void', () => first.text.includes('Cancelled'));
  expect(world.cards).toEqual([second]);
  await world.restart();
  expect(await orphaned).toEqual(SILENT);
  await eventually('the second card to be void', () => second.text.includes('Cancelled'));
});

test('the terminal gets the card only if there is no phone', async () => {
  const world = await World.start();
  const terminal = await joinChat(world);
  await terminal.type('/status', 'ask');
  const first = hook(world, BASH);
  world.telegram.press(await world.card('rm -rf build'), 'Approve');
  await first;
  expect(terminal.output).not.toContain('rm -rf build');

  world.configure({ channels: { telegram: { allowFrom: [] } } });
  await eventually('the edit to be told', () => terminal.output.includes('removed'));
  const second = hook(world, BASH);
  await eventually('the card', () => terminal.output.includes('/deny'));
  await terminal.type('y', 'Approved');
  expect(await decisionOf(second)).toEqual({ behavior: 'allow' });
});

test('a finished run is told to the owner, and to robots if they hear of every task', async () => {
  const robot = await FakeRobot.start('wecom');
  const world = await World.start({ notify: { targets: { team: { ...robot.target, includeAnswer: false } } } });
  const stop = { ...FROM, hook_event_name: 'Stop' };
  expect(await hook(world, { ...stop, last_assistant_message: '**Fixed** the cart.' })).toEqual(SILENT);
  expect((await world.telegram.sees('the cart')).text).toBe('🏁 my_shop: Claude Code has finished\nFixed the cart.');
  world.configure({ notify: { when: 'always' } });
  await hook(world, { ...stop, cwd: '/srv/blog', last_assistant_message: 'Private words.' });
  await robot.sees('blog');
  expect(robot.messages.map(({ text }) => text)).toEqual([expect.not.stringContaining('Private')]);
});

test('--print gives settings whose command reaches this gateway, wherever its home is', async () => {
  const world = await World.create();
  world.home = resolve(world.root, "Jo's $home");
  world.env.NODGATE_HOME = world.home;
  world.configure({});
  await world.start();
  const run = world.spawn(['hook', '--print']);
  await run.exited;
  const { hooks } = JSON.parse(/^\{.*^\}/ms.exec(run.output)[0]);
  const [{ command }] = hooks.Stop[0].hooks;
  expect(hooks.PermissionRequest[0].hooks).toEqual([{ type: 'command', command, timeout: 600 }]);
  const input = JSON.stringify({ ...FROM, hook_event_name: 'Stop' });
  execFileSync('/bin/sh', ['-c', command], { input, env: { HOME: world.root } });
  await world.telegram.sees('has finished');
});

test('it loads no package, and little of its own', () => {
  const files = new Set([BIN, resolve(buildFolder(), 'hook.js')]);
  let size = 0;
  for (const file of files) {
    const source = readFileSync(file, 'utf8');
    size += source.length;
    for (const [, path] of source.matchAll(/^import .*?"([^"]+)";$/gm)) {
      expect(path).toMatch(/^(node:|\.)/);
      if (path.startsWith('.')) files.add(resolve(dirname(file), path));
    }
  }
  expect(files.size).toBeGreaterThan(2);
  expect(size).toBeLessThan(40_000);
});
