import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { integrityOf, workLeft } from '../../support/stored.ts';
import { eventually } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { startPlatform } from './support.ts';

const PRELOAD = new URL('../../crash-matrix/die-at-commit.mjs', import.meta.url);
/** The commits next to an acknowledgement or a call to Slack. Any other is the core's, and is in `test/crash-matrix`. */
const ONLY = encodeURIComponent('INTO (inbox|channel_state)|UPDATE outbox SET state|DELETE FROM outbox');
const SIDE = process.env.CRASH_SIDE === 'after' ? 'after' : 'before';

test('a kill at any exchange with Slack during a task in a thread loses no message, and runs nothing twice', {
  timeout: 0,
}, async () => {
  const platform = await startPlatform();
  const { slack } = platform;
  const { machine, model } = await onPlatform(platform, {}, new InProcessWorld());
  await machine.kill('SIGTERM');

  // Each gateway finishes the task that the one before it died in, and then dies in the next.
  const startToDieAt = async (commit) => {
    await eventually('the old socket to close', () => platform.connections() === 0);
    const env = { NODE_OPTIONS: `--import=${PRELOAD}?commit=${commit}&side=${SIDE}&from=SIGUSR2&only=${ONLY}` };
    const gateway = machine.spawn(['start'], { env });
    await eventually('the connection', () => platform.connections() > 0);
    return gateway;
  };

  let gateway = await startToDieAt(1);
  let commit = 0;
  for (let died = true; died; ) {
    const log = `${++commit}.log`;
    const task = model.script(`Task ${commit}.`, call('run_bash', { command: `echo ran >> ${log}` }), 'Done.');
    gateway.child.kill('SIGUSR2');
    await eventually('the count to begin', () => gateway.output.includes('COUNTING'));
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

    await eventually('the task or the kill', () => gateway.child.signalCode || isFinished());
    died = !!gateway.child.signalCode;
    if (died) {
      gateway = await startToDieAt(commit + 1);
      await eventually(`the task after a kill at commit ${commit}`, isFinished);
    }

    const wasCutOff = task.results[0].text.includes('Outcome unknown');
    expect(wasCutOff ? [undefined, '', 'ran\n'] : ['ran\n'], `commit ${commit}`).toContain(machine.read(log));
    // Slack cannot drop a repeat, so the one send that a kill cuts off may show twice.
    expect(inThread().filter(({ text }) => text.startsWith('Done.')).length).toBeLessThanOrEqual(died ? 2 : 1);
  }
  expect(commit).toBeGreaterThan(5);
  expect([...slack.reactions]).toEqual([]);
  expect(integrityOf(machine)).toBe('ok');
});
