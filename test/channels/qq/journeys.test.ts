import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FakeQq, GROUP } from '../../fakes/qq.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { onPlatform } from '../contract.ts';
import { platformOf } from './support.ts';

async function inGroup(settings = {}) {
  const qq = await FakeQq.start();
  const platform = platformOf(qq, GROUP);
  return { qq, platform, ...(await onPlatform(platform, { channels: { qq: settings } }, new InProcessWorld())) };
}

test('in a group without active messages, 30 steps and three approvals fit the replies that QQ allows', async () => {
  const { qq, platform, machine, model, sees, approve } = await inGroup();
  machine.write('notes.txt', 'line\n'.repeat(40));
  const asking = [8, 17, 26];
  const steps = Array.from({ length: 30 }, (_, step) => [
    `Now step ${step}.`,
    asking.includes(step)
      ? call('run_bash', { command: `echo ${step} >> log.txt` })
      : call('read_file', { path: 'notes.txt', offset: step + 1 }),
  ]);
  model.script('Do the long job.', ...steps, 'All thirty are done.');
  platform.say('Do the long job.');
  approve(await sees('echo 8 >>'));
  approve(await sees('echo 17 >>'));
  await sees('echo 26 >>');
  platform.say(qq.messages.at(-1).buttons[0].data);
  await sees('All thirty are done.');

  expect(machine.read('log.txt')).toBe('8\n17\n26\n');
  expect(qq.refusals).toEqual([]);
  expect(qq.acks).toEqual([0, 0]);
  expect(new Set(qq.messages.map(({ by }) => by))).toEqual(new Set(['msg_id', 'event_id']));
});

test('with buttons and links refused, a card still arrives, says what was altered, and runs the real command', async () => {
  const { qq, platform, machine, model, sees } = await inGroup();
  Object.assign(qq.refuses, { keyboard: true, links: true });
  model.script('Make it.', call('run_bash', { command: 'touch run.sh' }), 'Made.');
  platform.say('Make it.');
  const card = await sees('touch run∙sh');
  expect(card.text).toContain('each "∙" above is really "."');
  platform.say(/\/approve \w+/.exec(card.text)[0]);
  await sees('Made.');

  expect(machine.read('run.sh')).toBe('');
  expect(qq.refusals.splice(0)).toEqual(['keyboards are not allowed', 'URLs are not allowed']);
});
