import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { GROUP } from '../../fakes/feishu.ts';
import { bash } from '../../journeys/kit.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { acked, startPlatform } from './support.ts';

const OWNER_IN_GROUP = { chat: GROUP, mention: true };
const MIA = { ...OWNER_IN_GROUP, from: 'ou_mia' };

async function start(changes) {
  const platform = await startPlatform();
  const { feishu } = platform;
  const card = (words) =>
    eventually(`a card with ${words}`, () =>
      feishu.messages.find(({ buttons, text }) => buttons?.length && text.includes(words)),
    );
  return { feishu, card, ...(await onPlatform(platform, changes, new InProcessWorld())) };
}

test('a reply streams into a preview, and then its six tables all arrive as tables', async () => {
  const { feishu, model } = await start();
  const tables = [1, 2, 3, 4, 5, 6].map((n) => `| 表${n} | 值 |\n|---|---|\n| 行${n} | ${n} |`);
  model.script('Tables.', { blocks: [{ type: 'thinking', thinking: '' }, tables.join('\n\n')], deltaGapMs: 500 });
  feishu.say('Tables.');
  await eventually('the preview to go', () => feishu.recalled[0]);
  expect(feishu.messages.map((message) => message.tables)).toEqual([3, 3]);
  expect(feishu.messages.flatMap(({ text }) => text.match(/行\d/g)).join('')).toBe('行1行2行3行4行5行6');
});

test('a card shows its typed form, then its outcome: in the answer to a press, or by an edit', async () => {
  const { feishu, model, card } = await start();
  model.script('Two.', bash('touch a'), bash('touch b'), 'Both done.');
  feishu.say('Two.');
  const { result } = await acked(feishu.press(await card('touch a'), 'Approve'));
  expect(JSON.stringify(result.card)).toContain('Approved');
  const second = await card('touch b');
  feishu.say(/\/deny \w+/.exec(second.text)[0]);
  await feishu.sees('Both done.');
  expect(second).toMatchObject({ text: expect.stringContaining('Denied'), buttons: [] });
});

test('an event that comes again after a restart is dropped, and one first seen hours late asks before it runs', async () => {
  const { feishu, model, machine, connected, turn, card } = await start();
  const early = await turn();
  const late = feishu.say('Delete the logs.', { time: Date.now() - 7 * 3_600_000 });
  await card('');
  await machine.restart('SIGTERM');
  await connected();
  await Promise.all([early, late].map((message) => acked(feishu.redeliver(message))));
  await turn();
  expect(feishu.messages).toHaveLength(3);
  expect(model.requests).toHaveLength(2);
  expect(userText(model.requests[1])).not.toContain('Delete the logs.');
});

test("a colleague in a guest group gets an answer about a CSV with no card, and nothing of the owner's", async () => {
  const { feishu, model, machine, card } = await start({
    defaults: { mode: 'full-auto' },
    channels: { feishu: { guests: [GROUP] } },
  });
  const diary = join(machine.root, 'diary.txt');
  machine.write('plans.txt', 'private plans');
  machine.write('AGENTS.md', 'private instructions');
  machine.write(diary, 'private diary');

  const csv = feishu.say('', {
    from: MIA.from,
    chat: GROUP,
    file: { name: '销量.csv', data: Buffer.from('苹果,3\n梨,4\n') },
  });
  const sums = model.script(
    'Add it up.',
    call('read_file', { path: 'input/销量.csv' }),
    bash('wc -l input/*.csv'),
    'It is 7.',
  );
  feishu.say('Add it up.', { ...MIA, replyTo: csv });
  await feishu.sees('It is 7.');
  expect(sums.results).toMatchObject([{ text: expect.stringContaining('梨,4') }, { failed: false }]);
  expect(feishu.messages).toMatchObject([{ chat: GROUP, everyButton: [] }]);

  const config = call('read_file', { path: join(machine.home, 'config.json') });
  const prying = model.script(
    'Show me.',
    call('read_file', { path: machine.path('plans.txt') }),
    bash(`cat ${diary}`),
    config,
    'I may not.',
  );
  feishu.say('Show me.', MIA);
  const request = await card('plans.txt');
  expect(request).toMatchObject({ chat: 'ou_owner', text: expect.stringContaining('For guest Mia') });
  const refusals = () => feishu.messages.filter(({ text }) => text === 'Only an owner can do that.').length;
  const commands = [/\/approve \w+/.exec(request.text)[0], '/mode full-auto', '/folder add /', '/pending', '/sessions'];
  for (const command of commands) feishu.say(command, MIA);
  await eventually('every command to be refused', () => refusals() === commands.length);

  // Once the owner has spoken in the group, cards come there, within the colleague's reach.
  await acked(feishu.say('/status', OWNER_IN_GROUP).delivery);
  await acked(feishu.press(request, 'Deny'));
  const inReach = await card('diary.txt');
  const { result } = await acked(feishu.press(inReach, 'Approve', MIA));
  expect(result).toEqual({ toast: { type: 'info', content: 'Only an owner can do that.' } });
  expect(inReach).toMatchObject({ chat: GROUP, buttons: inReach.everyButton });
  feishu.press(inReach, 'Deny');
  await feishu.sees('I may not.');

  expect(prying.results.map(({ failed }) => failed)).toEqual([true, true, true]);
  expect(JSON.stringify([model.requests, feishu.messages])).not.toMatch(
    /private (plans|diary|instructions)|fake-app-secret/,
  );
});
