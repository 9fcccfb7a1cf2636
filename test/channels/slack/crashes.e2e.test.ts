import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { integrityOf, workLeft } from '../../support/stored.ts';
import { eventually } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { startPlatform } from './support.ts';

const PRELOAD = new URL('../../crash-matrix/die-at-commit.mjs', import.meta.url);
const SIDE = process.env.CRASH_SIDE === 'after' ? 'after' : 'before';

test('a kill at any commit of a task in a thread loses no message, and runs nothing twice', {
  timeout: 0,
}, async () => {
  const platform = await startPlatform();
  const { slack } = platform;
  const { machine, model } = await onPlatform(platform, {}, new InProcessWorld());
  await machine.kill('SIGTERM');

  let commit = 0;
  for (let died = true; died; ) {
    const log = `${++commit}.log`;
    const task = model.script(`Task ${commit}.`, call('run_bash', { command: `echo ran >> ${log}` }), 'Done.');
    await eventually('the old socket to close', () => platform.connections() === 0);
    const { ts } = slack.say(`<@${slack.botId}> ${task.words}`, { channel: 'C0ROOM' });
    const inThread = () => slack.messages.filter(({ thread_ts }) => thread_ts === ts);
    let press;
    const isFinished = () => {
      const card = inThread().findLast(({ buttons }) => buttons[0]?.label === 'Approve');
      // Slack shows an error for a press that is not acknowledged, and the person presses again.
      const mustPress = !press || (!press.acked && !slack.socket.sockets.has(press.socket));
      if (!press) expect(machine.read(log)).toBeUndefined();
      if (card && mustPress && platform.connections() > 0) press = slack.press(card, card.buttons[0].value);
      return inThread().some(({ text }) => text.startsWith('Done.')) && workLeft(machine) === 0;
    };

    const env = { NODE_OPTIONS: `--import=${PRELOAD}?commit=${commit}&side=${SIDE}` };
    const { child, exited } = machine.spawn(['start'], { env });
    await eventually('the task or the kill', () => child.signalCode || isFinished());
    died = !!child.signalCode;
    child.kill('SIGKILL');
    await exited;
    if (died) {
      await machine.start();
      await eventually(`the task after a kill at commit ${commit}`, isFinished);
      await machine.kill('SIGTERM');
    }

    const wasCutOff = task.results[0].text.includes('Outcome unknown');
    expect(wasCutOff ? [undefined, '', 'ran\n'] : ['ran\n'], `commit ${commit}`).toContain(machine.read(log));
    // Slack cannot drop a repeat, so the one send that a kill cuts off may show twice.
    expect(inThread().filter(({ text }) => text.startsWith('Done.')).length).toBeLessThanOrEqual(died ? 2 : 1);
  }
  expect(commit).toBeGreaterThan(10);
  expect([...slack.reactions]).toEqual([]);
  expect(integrityOf(machine)).toBe('ok');
});
