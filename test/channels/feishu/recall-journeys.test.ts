import { expect, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { acked, startPlatform } from './support.ts';

test('a recalled message is withdrawn while it waits, and otherwise the agent hears of it and its card is void', async () => {
  const platform = await startPlatform();
  const { feishu } = platform;
  const { machine, model, sees, turn } = await onPlatform(platform, {}, new InProcessWorld());
  model.script('Earlier.', 'Fine.');
  const earlier = feishu.say('Earlier.');
  await sees('Fine.');
  await turn();
  let mayAnswer = false;
  model.script('Make it.', async () => {
    await eventually('the recall', () => mayAnswer);
    return ['touch a', 'touch b', 'ls'].map((command) => call('run_bash', { command }));
  });
  const request = feishu.say('Make it.');
  await eventually('the request', () => model.requests.length > 2);
  const slip = feishu.say('Wrong chat, sorry.');
  await acked(slip.delivery);
  await acked(feishu.takeBack(slip));
  mayAnswer = true;
  const card = await sees('touch a');

  feishu.takeBack(earlier);
  await eventually('the news', () => userText(model.requests.at(-1)).includes('recalled one of their earlier'));
  await platform.say('/status');
  await sees('Cards waiting: 2');

  feishu.takeBack(request);
  await eventually('the card to close', () => card.buttons.length === 0);
  await eventually('the task to end', () => feishu.reactions.size === 0);
  expect(userText(model.requests.at(-1)).match(/Not run/g)).toHaveLength(3);
  expect([machine.read('a'), machine.read('b')]).toEqual([undefined, undefined]);
  expect(JSON.stringify(model.requests)).not.toContain('Wrong chat');
});
