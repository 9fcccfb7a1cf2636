// The journeys of journeys.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { FakeQq, GROUP } from '../../fakes/qq.ts';
import { eventually, sleep } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { platformOf } from './support.ts';

async function inGroup(settings = {}) {
  const qq = await FakeQq.start();
  const platform = platformOf(qq, GROUP);
  return { qq, platform, ...(await onPlatform(platform, { channels: { qq: settings } })) };
}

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
