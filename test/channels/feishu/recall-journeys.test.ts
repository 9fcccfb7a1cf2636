import { expect, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { acked, startPlatform } from './support.ts';

test('a recalled message is withdrawn while it waits, and otherwise the agent hears of it', async () => {
  const platform = await startPlatform();
  const { feishu } = platform;
  const { model, sees } = await onPlatform(platform, {}, new InProcessWorld());
  let mayAnswer = false;
  model.script('Make it.', async () => {
    await eventually('the recall', () => mayAnswer);
    return call('run_bash', { command: 'touch a' });
  });
  const request = feishu.say('Make it.');
  await eventually('the request', () => model.requests.length > 0);
  const slip = feishu.say('Wrong chat, sorry.');
  await acked(slip.delivery);
  await acked(feishu.takeBack(slip));
  mayAnswer = true;
  await sees('touch a');

  feishu.takeBack(request);
  await eventually('the news', () => userText(model.requests.at(-1)).includes('The person recalled'));
  expect(JSON.stringify(model.requests)).not.toContain('Wrong chat');
});
