// The journeys of channels.test.ts that need a real process or a system program.
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { FakeOnebot } from '../fakes/onebot.ts';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { QQ_OWNER, started, systemOf, twoApps } from './channels-support.ts';
import { bash, joinChat } from './kit.ts';

function statusShows(ask, wanted) {
  return eventually(`/status to show ${wanted}`, async () => [await ask('/status')].find((text) => wanted.test(text)));
}

const onTelegram = (world) => async (words) => (await world.reply(words)).text;

describe('settings', () => {
  test("a channel's model and mode beat its agent's and the defaults, and apply nowhere else", async () => {
    const { world, onQq } = await started(World, {
      defaults: { model: 'sonnet' },
      agents: { quick: { model: 'haiku', mode: 'full-auto' } },
      channels: { onebot: { agent: 'quick', defaults: { model: 'opus' } } },
    });
    expect((await onQq(bash('touch qq'))).requests[0].model).toContain('opus');
    expect(world.read('qq')).toBe('');
    world.configure({ channels: { onebot: { defaults: { mode: 'auto-edit' } } } });
    const write = call('write_file', { path: 'edited', content: 'x' });
    await onQq(write);
    expect(world.read('edited')).toBe('x');

    const task = world.ask(call('write_file', { path: 'telegram', content: 'x' }));
    await world.card('telegram');
    expect(task.requests[0].model).toContain('sonnet');
    const terminal = await joinChat(world);
    expect(await terminal.type('/status', 'terminal: receiving')).toMatch(/Sonnet.*Mode: ask/s);
  });

  test('an unknown agent is named with its line and the nearest one, at the start and in an edit', async () => {
    const { world, onQq } = await twoApps(World, {
      agents: { clerk: { persona: 'You are a clerk.' } },
      channels: { onebot: { agent: 'clerc' } },
    });
    const complaint = /line \d+: channels\.onebot\.agent cannot be "clerc"\. Did you mean "clerk"\?/;
    const run = world.spawn(['start']);
    expect(await run.exited).not.toBe(0);
    expect(run.output).toMatch(complaint);

    world.configure({ channels: { onebot: { agent: 'clerk' } } });
    await world.start();
    world.configure({ channels: { onebot: { agent: 'clerc' } } });
    expect((await world.telegram.sees('not loaded')).text).toMatch(complaint);
    expect(systemOf(await onQq())).toContain('You are a clerk.');
  });
});

describe('failures and edits', () => {
  test('a channel that is misconfigured or down leaves the others working, and /status says which and why', async () => {
    const { world, qq, onQq } = await twoApps(World, { channels: { onebot: { token: 'the-wrong-token' } } });
    await world.start();
    expect(await statusShows(onTelegram(world), /telegram: receiving.*onebot: down/s)).toMatch(/onebot: down.*token/);
    await world.turn();

    world.configure({ channels: { onebot: { token: qq.token } } });
    await onQq();
    qq.online = false;
    qq.heartbeat();
    await statusShows(onTelegram(world), /onebot: down.*logged out/);
    await world.turn();

    qq.online = true;
    world.configure({ channels: { telegram: { token: '1:the-wrong-token' } } });
    expect(await statusShows((words) => qq.reply(words), /telegram: down.*token/)).toContain('onebot: receiving');
    await onQq();
    const terminal = await joinChat(world);
    expect(await terminal.type('/status', 'terminal: receiving')).toMatch(/telegram: down.*onebot: receiving/s);
  });

  test('a channel is loaded when an edit adds it, and can be moved and removed, while a card waits in another', async () => {
    const { world, qq, onQq } = await twoApps(World, { channels: { onebot: undefined } });
    const loaded = recordLoads(world);
    await world.start();
    const task = world.ask(bash('touch a'));
    const card = await world.card('touch a');
    expect(loaded()).toEqual(['telegram', 'terminal', 'web']);

    world.configure({ channels: { onebot: qq.config(QQ_OWNER) } });
    const first = await onQq();
    expect(loaded()).toEqual(['onebot', 'telegram', 'terminal', 'web']);

    const moved = await FakeOnebot.start();
    moved.clock += 60;
    world.configure({ channels: { onebot: { url: moved.url } } });
    await moved.connected();
    expect(await moved.reply('/status')).toContain(first.words);
    await eventually('the old socket to close', () => qq.sockets.size === 0);

    world.configure({ channels: { onebot: undefined } });
    await eventually('the socket to close', () => moved.sockets.size === 0);
    await world.telegram.sees('Owner in onebot removed');
    expect((await world.reply('/status')).text).not.toContain('onebot');
    world.telegram.press(card, 'Approve');
    await world.telegram.sees(task.answer);
    expect(world.log.match(/"telegram".*"receiving"/g)).toHaveLength(1);
  });
});

/** Hooks the gateway's module loading. Returns a function that lists the channels whose code has been loaded. */
function recordLoads(world) {
  const [list, hooks, register] = ['loaded.txt', 'hooks.mjs', 'register.mjs'].map((name) => join(world.root, name));
  world.write(
    hooks,
    `import { appendFileSync } from 'node:fs';
     export function load(url, context, next) {
       appendFileSync(${JSON.stringify(list)}, url + '\\n');
       return next(url, context);
     }`,
  );
  world.write(register, `import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);`);
  world.env.NODE_OPTIONS = `--import=${pathToFileURL(register)}`;
  // The bundler marks the source of each stretch of a chunk.
  const channelsIn = (url) => world.read(fileURLToPath(url)).match(/(?<=^\/\/ src\/channels\/)\w+(?=\/)/gm) ?? [];
  return () => {
    const names = world
      .read(list)
      .match(/^file:.*\/dist\/.*/gm)
      .flatMap(channelsIn);
    return [...new Set(names)].filter((name) => !['kit', 'markdown'].includes(name)).sort();
  };
}
