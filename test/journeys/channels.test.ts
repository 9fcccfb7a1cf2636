// Several channels in one gateway: each with its own settings, sharing sessions and cards, and failing alone.
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { codeOf } from '../support/gateway.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { started, systemOf } from './channels-support.ts';
import { bash, FULL_AUTO } from './kit.ts';

const failures = (task) => task.results.map(({ failed }) => failed);

describe('settings', () => {
  test("an agent's persona and tool lists hold in its channel, through call_tool too", async () => {
    const { world, qq, onQq } = await started(InProcessWorld, {
      ...FULL_AUTO,
      agents: {
        clerk: {
          persona: 'You are a clerk.',
          tools: { allow: ['read_file', 'find_*', 'copy_file'], deny: ['copy_*'] },
        },
      },
      channels: { onebot: { agent: 'clerk' } },
    });
    world.write('a.txt', 'words');
    const copy = call('copy_file', { from: 'a.txt', to: 'b.txt' });
    const wrapped = call('call_tool', { name: 'run_bash', input: { command: 'touch c' } });
    const barred = await onQq(
      call('read_file', { path: 'a.txt' }),
      call('find_files', { pattern: '*.txt' }),
      bash('touch c'),
      wrapped,
      copy,
    );
    expect(systemOf(barred)).toContain('You are a clerk.');
    expect(failures(barred)).toEqual([false, false, true, true, true]);
    expect([world.read('b.txt'), world.read('c')]).toEqual([undefined, undefined]);

    const free = await world.turn(wrapped, copy);
    expect(systemOf(free)).not.toContain('clerk');
    expect(failures(free)).toEqual([false, false]);

    // The model refuses thinking that was signed under another system prompt.
    world.configure({ agents: { clerk: { persona: 'You are a poet.' } } });
    const after = await onQq(call('read_file', { path: 'a.txt' }));
    expect(systemOf(after)).toContain('You are a poet.');
    expect(userText(after.requests[0])).toContain(barred.words);
    expect(world.model.refusals).toEqual([]);
    expect(qq.upgrades).toBe(1);
  });
});

describe('across apps', () => {
  test('/switch carries on a session that began in the other app, under the agent of this one', async () => {
    const { world, qq, onQq } = await started(InProcessWorld, {
      agents: { clerk: { persona: 'You are a clerk.' } },
      channels: { onebot: { agent: 'clerk' } },
    });
    const begun = await world.turn(bash('ls'));
    const [code] = /\w+(?= Task 1\. · telegram)/.exec(await qq.reply('/sessions'));
    expect(await qq.reply(`/switch ${code}`)).toContain(begun.words);

    const continued = await onQq();
    expect(userText(continued.requests[0])).toContain(begun.words);
    expect(systemOf(continued)).toContain('You are a clerk.');
    expect(world.count(continued.answer)).toBe(0);

    const back = await world.turn();
    expect(userText(back.requests[0])).toContain(continued.words);
    expect(systemOf(back)).not.toContain('clerk');
  });

  test('/pending shows a card in the second app, and whichever app answers second decides nothing', async () => {
    const { world, qq } = await started(InProcessWorld);
    const task = world.ask([bash('echo one >> log'), bash('echo two >> log')]);
    const first = await world.card('echo one');
    qq.say('/pending');
    expect((await qq.sees('echo one')).text).toContain(`/approve ${codeOf(first)}`);
    await qq.sees('1 more to come');
    qq.say('y');
    const second = await world.card('echo two');

    const late = world.telegram.press(first, 'Approve');
    expect(await eventually('the toast', () => late.toast)).toContain('already settled');
    expect(world.cards).toEqual([second]);

    const approval = `/approve ${codeOf(second)}`;
    qq.say('/pending');
    await qq.sees(approval);
    world.telegram.press(second, 'Deny');
    await world.telegram.sees(task.answer);
    qq.say(approval);
    await qq.sees('already settled: denied');
    expect(world.read('log')).toBe('one\n');
  });
});
