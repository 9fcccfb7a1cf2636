// The command line, from the first run with nothing set up.
import { readdirSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { userText } from '../fakes/anthropic.ts';
import { Machine, World } from '../support/gateway.ts';
import { bash, joinChat, terminalOf } from './kit.ts';

async function nodgate(machine, args, env) {
  const run = machine.spawn(args, { env });
  return { code: await run.exited, output: run.output };
}

describe('with no config', () => {
  test.each([
    ['start', 'C.UTF-8', 'run touch hello', 'y', '/deny', 'rule-based', 'ANTHROPIC_API_KEY'],
    ['chat', 'zh_CN.UTF-8', '运行 touch hello', '同意', '拒绝', '练习模型', 'DEEPSEEK_API_KEY'],
  ])('%s (%s) opens the practice model, whose card is real', async (command, LANG, request, yes, card, footer, key) => {
    const machine = new Machine();
    const made = () => readdirSync(machine.root, { recursive: true }).filter((path) => path.endsWith('hello'));
    const terminal = terminalOf(machine.spawn([command], { stdin: 'pipe', env: { LANG } }));
    expect(await terminal.type(request, card)).toContain('touch hello');
    expect(made()).toEqual([]);
    expect(await terminal.type(yes, footer)).toContain(key);
    terminal.child.stdin.end();

    expect(await terminal.exited).toBe(0);
    expect(made()).toEqual([expect.stringMatching(/^Nodgate\/Sessions\/[^/]+\/hello$/)]);
    expect(terminal.output).not.toContain('"level"');
    expect(statSync(machine.home).mode & 0o777).toBe(0o700);
  });

  test('help, the version and mistakes are answered in words, with no stack trace', async () => {
    const machine = new Machine();
    const cases = [
      [[], 0, /^Usage/],
      [['--version'], 0, /^\d+\.\d+\.\d+/],
      [['strat'], 1, /no command "strat".*Did you mean "nodgate start"/s],
      [['start', '--fast'], 1, /--fast/],
      [['pair'], 1, /not running/],
      [['notify'], 1, /nothing to send/],
      [['notify', 'hello'], 1, /notify\.targets/],
    ];
    for (const [args, code, words] of cases) {
      const outcome = await nodgate(machine, args);
      expect(outcome, args.join(' ')).toEqual({ code, output: expect.stringMatching(words) });
      expect(outcome.output).not.toMatch(/^\s+at /m);
    }
    expect((await nodgate(machine, ['--help'], { LANG: 'zh_CN.UTF-8' })).output).toContain('用法');
  });
});

test('a config that cannot work stops the start, and says what to change', async () => {
  const world = await World.create();
  world.configure({ channels: { telegram: { proxy: world.telegram.url.replace('http', 'socks5') } } });
  expect(await nodgate(world, ['start'])).toEqual({ code: 1, output: expect.stringMatching(/proxy.*http/is) });
  expect(world.telegram.calls).toEqual([]);
});

test("what a command prints follows the config's language", async () => {
  const world = await World.create({ language: 'zh' });
  expect((await nodgate(world, ['notify', 'hello'])).output).toContain('还没有配置群机器人');
});

test('nodgate chat joins the running gateway, its session goes on from the phone, and it says when that stops', async () => {
  const world = await World.start();
  const terminal = await joinChat(world);
  const task = world.task(bash('touch a'));
  await terminal.type(task.words, '/deny');
  await terminal.type('y', task.answer);
  expect(world.read('a')).toBe('');
  expect(world.telegram.messages).toEqual([]);

  world.telegram.press(await world.reply('/sessions'), task.words);
  await world.telegram.sees('Now in');
  const next = await world.turn();
  expect(userText(next.requests[0])).toContain(task.words);
  expect(terminal.output).not.toContain(next.answer);

  await world.kill('SIGTERM');
  expect(await terminal.exited).toBe(1);
  expect(terminal.output).toContain('The gateway has stopped');
});
