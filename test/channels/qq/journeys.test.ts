import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FakeQq, GROUP } from '../../fakes/qq.ts';
import { eventually, sleep } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { platformOf } from './support.ts';

async function inGroup(settings = {}) {
  const qq = await FakeQq.start();
  const platform = platformOf(qq, GROUP);
  return { qq, platform, ...(await onPlatform(platform, { channels: { qq: settings } })) };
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

test("a task that outlives the group's window goes out actively if it may, and is otherwise held across kill -9", async () => {
  const { qq, platform, machine, model, connected, sees } = await inGroup({ groupReplySeconds: 0.3 });
  qq.windowMs.groups = 300;
  const slowly = (answer) => () => sleep(300).then(() => answer);
  const kill = async () => {
    await machine.kill();
    await eventually('the connection to go', () => platform.connections() === 0);
  };
  await eventually('the session to be stored', () => machine.log.includes('"qq","msg":"receiving"'));
  await kill();
  qq.active.add(GROUP);
  model.script('First job.', slowly('First answer.'));
  platform.say('First job.');
  await machine.start();
  expect((await sees('First answer.')).by).toBeUndefined();

  qq.active.delete(GROUP);
  model.script('Second job.', slowly('Second answer.'));
  platform.say('Second job.');
  await eventually('the answer to be held', () => machine.log.includes('"failure":"hold"'));
  expect(qq.refusals.splice(0)).toEqual(['active messages are off']);

  await kill();
  qq.windowMs.groups = 300_000;
  machine.configure({ channels: { qq: { groupReplySeconds: undefined } } });
  await machine.start();
  await connected();
  model.script('Still there?', 'Yes.');
  const next = platform.say('Still there?');
  await sees('Yes.');
  expect(qq.messages.map(({ text }) => text)).toEqual(['First answer.', 'Second answer.', 'Yes.']);
  expect(qq.messages[1].body.msg_id).toBe(next.d.id);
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
