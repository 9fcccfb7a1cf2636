// Kill it at any moment: every message is answered, and nothing runs twice or unapproved.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { FakeRobot } from '../fakes/robots.ts';
import { World } from '../support/gateway.ts';
import { isAlive } from '../support/processes.ts';
import { eventually } from '../support/util.ts';
import { bash } from './kit.ts';

const outage = { code: 502, description: 'Bad Gateway' };

describe('kill -9', () => {
  test('while a reply streams: the preview left behind is removed', async () => {
    const world = await World.start({ channels: { telegram: { drafts: false } } });
    world.model.intercept = () => 'stall';
    const task = world.ask();
    const preview = await world.telegram.sees(task.answer);
    expect(preview.silent).toBe(true);
    // The reply to a command follows the preview, so the preview's receipt has been stored by then.
    await world.reply('/status');
    await world.kill();
    world.model.intercept = () => undefined;
    await world.start();

    await eventually('the preview to go', () => !world.telegram.messages.includes(preview));
    expect(world.telegram.messages.filter(({ text }) => text === task.answer)).toMatchObject([{ silent: false }]);
  });

  test('with a card in flight: either copy decides it, and both show the outcome', async () => {
    const world = await World.start();
    const sendMessage = world.telegram.serve.bind(world.telegram);
    // Telegram takes the card, but its answer never reaches the gateway.
    world.telegram.serve = (request, body, response) =>
      sendMessage(
        request,
        body,
        body.includes('/deny') ? Object.assign(response, { end() {}, flushHeaders() {} }) : response,
      );
    const task = world.ask(bash('echo ran >> log.txt'));
    const first = await eventually('the card', () => world.cards[0]);
    await world.kill();
    world.telegram.serve = sendMessage;
    await world.start();
    await eventually('the second copy', () => world.cards.length === 2);

    world.telegram.press(first, 'Approve');
    await world.telegram.sees(task.answer);
    expect(world.cards).toEqual([]);
    expect(world.read('log.txt')).toBe('ran\n');
  });

  test('a button pressed while it is down counts once it is back', async () => {
    const world = await World.start();
    const task = world.ask(bash('echo ran >> log.txt'));
    const card = await world.card();
    await world.kill();
    world.telegram.press(card, 'Approve');
    await world.start();

    await world.telegram.sees(task.answer);
    expect(world.read('log.txt')).toBe('ran\n');
  });

  test('with replies unsent: they go out in order, with no second request', async () => {
    const world = await World.start();
    world.telegram.intercept = (method) => (method === 'sendMessage' ? outage : undefined);
    const task = world.ask(['First, a look.', call('list_dir', { path: '.' })]);
    const next = world.task();
    await eventually('the turn to finish', () => task.requests.length === 2);
    world.telegram.say(next.words);
    await eventually('the next turn to begin', () => next.requests.length === 1);
    await world.kill();
    world.telegram.intercept = () => undefined;
    await world.start();

    await world.telegram.sees(next.answer);
    expect(world.telegram.messages.map(({ text }) => text)).toEqual(['First, a look.', task.answer, next.answer]);
    expect(task.requests).toHaveLength(2);
  });

  test('halfway through a long reply: it resumes at the next part', async () => {
    const world = await World.start();
    const parts = ['one', 'two', 'three'].map((word) => `${word} `.repeat(3000 / (word.length + 1)).trim());
    let refused = false;
    world.telegram.intercept = (method, { text }) => {
      if (method !== 'sendMessage' || !text.startsWith('two')) return undefined;
      refused = true;
      return outage;
    };
    world.ask(parts.join('\n\n'));
    await eventually('the second part to be refused', () => refused);
    await world.kill();
    world.telegram.intercept = () => undefined;
    await world.start();

    await world.telegram.sees('three');
    expect(world.telegram.messages.map(({ text }) => text)).toEqual(parts);
  });

  test('with a notice unsent: the notice is retried, and the task is not', async () => {
    const robot = await FakeRobot.start('wecom', {});
    robot.intercept = () => ({ status: 503 });
    const world = await World.start({ notify: { when: 'always', targets: { team: robot.target } } });
    const task = await world.turn();
    await eventually('an attempt', () => robot.attempts.length);
    await world.kill();
    robot.intercept = () => undefined;
    await world.start();

    await robot.sees(task.answer);
    expect(robot.messages).toHaveLength(1);
    expect(task.requests).toHaveLength(1);
  });

  test('during a download: the file is fetched after the restart', async () => {
    const world = await World.start();
    let asked = false;
    world.telegram.intercept = (method) => {
      asked ||= method === 'download';
      return method === 'download' ? 'hang' : undefined;
    };
    const task = world.task();
    const message = world.telegram.say(task.words, { document: { name: 'a.csv', data: Buffer.from('a,b\n') } });
    await eventually('the download and the ack', () => asked && world.telegram.confirmed(message));
    await world.kill();
    world.telegram.intercept = () => undefined;
    await world.start();

    await world.telegram.sees(task.answer);
    const [, path] = /is at "(.*?)"/.exec(userText(task.requests[0]));
    expect(world.read(path)).toBe('a,b\n');
  });

  test('an event that comes again, even after a restart, makes one turn; the same words anew make another', async () => {
    const world = await World.start();
    const task = await world.turn();
    world.telegram.redeliver(task.message);
    await world.turn();
    await world.restart();
    world.telegram.redeliver(task.message);
    await world.turn();
    expect(world.model.requests).toHaveLength(3);

    await world.reply('ok');
    await world.reply('ok');
    expect(world.model.requests).toHaveLength(5);
  });

  test('a turn that it dies under five times is set aside, but waiting on a card never counts', async () => {
    const world = await World.start();
    const task = world.ask(bash('touch a'));
    const card = await world.card();
    for (let start = 0; start < 5; start++) await world.restart();
    world.model.intercept = () => 'hang';
    world.telegram.press(card, 'Approve');
    for (let start = 1; start <= 5; start++) {
      await eventually('the request', () => world.model.requests.length === 1 + start);
      await world.restart();
    }

    await world.telegram.sees('set aside');
    expect(world.read('a')).toBe('');
    expect(world.count(task.answer)).toBe(0);
    world.model.intercept = () => undefined;
    await world.turn();
  });

  test('for the fifth time, during a command: the unknown outcome is still told', async () => {
    const world = await World.start({ defaults: { mode: 'full-auto' } });
    world.ask(bash('echo ran >> log.txt; sleep 600'));
    await eventually('the command to start', () => world.read('log.txt'));
    await world.kill();
    new Sqlite(join(world.home, 'nodgate.db')).exec('UPDATE turns SET starts = 4').close();
    await world.start();

    await world.telegram.sees('set aside');
    await world.telegram.sees('Outcome unknown');
    expect(world.read('log.txt')).toBe('ran\n');
  });
});

describe('SIGTERM', () => {
  test('ends a long command, and says afterwards that its outcome is unknown', async () => {
    const world = await World.start({ defaults: { mode: 'full-auto' } });
    const task = world.ask(bash('echo $$ >> pid; sleep 600'));
    const pid = await eventually('the command to start', () => world.read('pid'));
    expect(await world.kill('SIGTERM')).toBe(0);
    await eventually('the command to die', () => !isAlive(Number(pid)));

    await world.start();
    await world.telegram.sees(task.answer);
    expect(world.count('Outcome unknown')).toBe(1);
    expect(world.read('pid')).toBe(pid);
  });
});

test('a second gateway on the same home says so and exits, and the first goes on', async () => {
  const world = await World.start();
  const second = world.spawn(['start']);
  expect(await second.exited).toBe(1);
  expect(second.output).toContain('already running');
  await world.turn();
});
