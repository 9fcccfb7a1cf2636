// Editing the config while it runs, and keeping its secrets.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { OWNER } from '../support/gateway.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { bash, FULL_AUTO, held } from './kit.ts';

const fileOf = (world) => join(world.home, 'config.json');

describe('edits', () => {
  test('apply without a restart, a rule by the very next call, and the owner is told who and what changed', async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    const step = held(bash('touch a'));
    const task = world.ask(step);
    await step.reached();
    world.configure({
      approval: { deny: ['run_bash:touch'] },
      channels: { telegram: { allowFrom: [OWNER, 1002], defaults: { model: 'opus' } } },
    });
    step.release();
    await world.telegram.sees(task.answer);
    expect(world.read('a')).toBeUndefined();
    expect((await world.telegram.sees('config was edited', { chat: OWNER })).text).toMatch(/1002.*run_bash:touch/s);

    world.telegram.say('hello', { from: 1002 });
    await world.telegram.sees('OK.', { chat: 1002 });
    expect(world.model.requests.at(-1).model).toContain('opus');
    world.configure({ channels: { telegram: { allowFrom: [OWNER] } } });
    expect((await world.reply('hello', { from: 1002 })).text).toContain('private');
  });

  test('a rule that names no tool is pointed out once, at the start or when it is added', async () => {
    const deny = ['runbash:git push', 'mcp__later__*', 'write_file'];
    const world = await InProcessWorld.start({ approval: { deny } });
    await world.telegram.sees('no tool is named runbash. Did you mean run_bash:git push?');
    world.configure({ approval: { deny: [...deny, 'rm'] } });
    await world.telegram.sees('Did you mean run_bash:rm?');
    await world.turn();
    expect(world.telegram.messages.flatMap(({ text }) => text.match(/does nothing/g) ?? [])).toHaveLength(2);
  });

  test('a broken one is named once, with its line and the nearest key, and the last good config stays', async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    world.configure({ aproval: { deny: ['run_bash'] } });
    const line =
      world
        .read(fileOf(world))
        .split('\n')
        .findIndex((each) => each.includes('aproval')) + 1;
    const { text } = await world.telegram.sees('not loaded');
    for (const part of [String(line), 'aproval', 'approval']) expect(text).toContain(part);
    await world.turn(bash('touch a'));
    expect(world.read('a')).toBe('');
    expect(world.count('not loaded')).toBe(1);

    world.configure({ aproval: undefined, language: 'zh' });
    expect((await world.reply('/status')).text).toContain('空闲');
  });

  test("are out of reach of the agent's tools, even in full-auto", async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    const path = fileOf(world);
    const before = world.read(path);
    const task = await world.turn(
      call('write_file', { path, content: '{}' }),
      bash(`echo {} > ${path}`),
      call('send_file', { path }),
    );
    expect(task.results.map(({ failed }) => failed)).toEqual([true, true, true]);
    expect(world.read(path)).toBe(before);
  });
});

describe('secrets', () => {
  async function withReferences() {
    const world = await InProcessWorld.create({
      ...FULL_AUTO,
      logLevel: 'debug',
      providers: { anthropic: { apiKey: '${MODEL_KEY}' } },
      channels: { telegram: { token: '${BOT}' } },
    });
    Object.assign(world.env, { BOT: world.telegram.token, HARMLESS: 'plain-value' });
    world.write(join(world.home, '.env'), `MODEL_KEY=${world.model.apiKey}\n`);
    await world.start();
    return { world, secrets: [world.telegram.token, world.model.apiKey] };
  }

  test("never reach a command's environment, the model, the chat or the logs, and a save keeps the references", async () => {
    const { world, secrets } = await withReferences();
    const both = secrets.join(' ');
    world.write('leak.txt', both);
    const task = world.task(bash('env > env.txt; cat leak.txt'), call('read_file', { path: 'leak.txt' }));
    world.telegram.say(`My keys are ${both}. ${task.words}`);
    await world.telegram.sees(task.answer);
    expect(task.results.map(({ text }) => text.match(/\[redacted\]/g).length)).toEqual([2, 2]);
    expect(world.read('env.txt')).toContain('HARMLESS=plain-value');
    world.model.intercept = () => ({ status: 400, message: `Bad header: ${both}` });
    await world.reply('again');
    await world.reply('/sessions');
    await world.reply('/rules deny run_bash:git push');
    await world.kill('SIGTERM');

    const saved = world.read(fileOf(world));
    for (const kept of ['${MODEL_KEY}', '${BOT}', 'git push']) expect(saved).toContain(kept);
    const logs = readdirSync(join(world.home, 'logs')).map((name) => world.read(join(world.home, 'logs', name)));
    expect(logs.join('')).toContain('Bad header');
    const seen = JSON.stringify([
      saved,
      logs,
      world.log,
      world.read('env.txt'),
      world.model.requests,
      world.telegram.calls,
    ]);
    for (const secret of secrets) expect(seen).not.toContain(secret);
  });

  test('are masked where a reply repeats what was typed', async () => {
    const { world, secrets } = await withReferences();
    for (const command of ['/model', '/switch', '/folder add']) {
      for (const secret of secrets) {
        expect.soft((await world.reply(`${command} ${secret}`)).text, command).not.toContain(secret.slice(0, 30));
      }
    }
  });
});
