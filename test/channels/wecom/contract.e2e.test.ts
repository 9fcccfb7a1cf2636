import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FakeWecom } from '../../fakes/wecom.ts';
import { sendsDue } from '../../support/stored.ts';
import { eventually, sleep } from '../../support/util.ts';
import { keepsTheChannelContract, onPlatform } from '../contract.ts';

async function startPlatform() {
  const wecom = await FakeWecom.start();
  const who = (stranger) => ({ from: stranger ? 'stranger' : 'owner' });
  const buttonsOf = (words) =>
    eventually('the buttons', () => wecom.messages.slice(wecom.messages.indexOf(words)).find(({ card }) => card));
  const firstSeen = new Map();
  return {
    wecom,
    buttonsOf,
    channel: 'wecom',
    config: { botId: wecom.botId, secret: wecom.secret, apiRoot: wecom.url, allowFrom: ['owner'] },
    connections: () => Number(wecom.socket !== undefined),
    say: async (text, { stranger, file } = {}) => {
      // WeCom's times are whole seconds, and nobody answers within the second in which the card came.
      if (text === '同意') await sleep(1010 - (Date.now() % 1000));
      return wecom.say(text, { ...who(stranger), file });
    },
    sayUnreadable: () => wecom.say('', { msgtype: 'hologram' }),
    repeat: (body) => wecom.deliver(body),
    messages: () => wecom.messages.filter(({ chat }) => chat === 'owner'),
    // A second press comes from a phone that still shows the first buttons.
    approve: async (words, { stranger } = {}) => {
      if (!firstSeen.has(words)) firstSeen.set(words, { ...(await buttonsOf(words)) });
      wecom.press(firstSeen.get(words), /Approve|批准/, who(stranger));
    },
    drop: () => wecom.drop(),
  };
}

keepsTheChannelContract('WeCom', startPlatform);

test('an early y does not count, a press settles the card in place, and a redelivery after a restart is dropped', async () => {
  const platform = await startPlatform();
  const { wecom } = platform;
  const { machine, model, connected, sees, approve, turn } = await onPlatform(platform);
  model.script('Make it.', call('run_bash', { command: 'touch made.txt' }), 'Made.');
  const request = wecom.say('Make it.');
  const words = await sees('touch made.txt');
  const buttons = await platform.buttonsOf(words);
  expect(words.text).toContain(buttons.card.button_list[0].key);

  wecom.say('y', { create_time: request.create_time });
  await sees('before the card arrived');
  expect(machine.read('made.txt')).toBeUndefined();

  await approve(words);
  await sees('Made.');
  expect(buttons.card.main_title.title).toBe('✅ Approved');
  expect(wecom.messages.filter(({ text }) => text?.includes('Approved'))).toEqual([]);

  await eventually('the sends to be recorded', () => sendsDue(machine, 'wecom') === 0);
  await machine.kill();
  await eventually('the connection to go', () => !wecom.socket);
  await machine.start();
  await connected();
  const asked = model.requests.length;
  wecom.deliver({ ...request, create_time: request.create_time - 7 * 3600 });
  await turn();
  expect(model.requests).toHaveLength(asked + 1);
  // The second has the answer's Diff and Undo.
  expect(wecom.messages.filter(({ card }) => card)).toHaveLength(2);
});

test("a colleague in a guest group gets an answer about a CSV with no card, and nothing of the owner's", async () => {
  const platform = await startPlatform();
  const { wecom } = platform;
  const changes = { defaults: { mode: 'full-auto' }, channels: { wecom: { guests: ['wrTeam'] } } };
  const { machine, model } = await onPlatform(platform, changes);
  const LI = { group: 'wrTeam', from: 'li' };
  const said = (words) => eventually(words, () => wecom.messages.find(({ text }) => text?.includes(words)));
  machine.write('plans.txt', 'private plans');
  machine.write('AGENTS.md', 'private instructions');

  const quote = { msgtype: 'file', file: wecom.attach({ name: 'sales.csv', data: Buffer.from('苹果,3\n梨,4\n') }) };
  const sums = model.script('Add it up.', call('read_file', { path: 'input/sales.csv' }), 'It is 7.');
  wecom.say('@Nod Add it up.', { ...LI, quote });
  await said('It is 7.');
  expect(sums.results).toMatchObject([{ text: expect.stringContaining('梨,4') }]);
  expect(wecom.messages.filter(({ card }) => card)).toEqual([]);

  wecom.say('@Nod /status', { group: 'wrTeam' });
  const prying = model.script('Show me.', call('read_file', { path: machine.path('plans.txt') }), 'I may not.');
  wecom.say('@Nod Show me.', LI);
  const buttons = await platform.buttonsOf(await said('For guest li'));
  wecom.press(buttons, /Approve/, LI);
  expect((await eventually('a refusal', () => buttons.views.li)).sub_title_text).toBe('Only an owner can do that.');
  wecom.press(buttons, /Deny/);
  await said('I may not.');
  expect(prying.results).toMatchObject([{ failed: true }]);
  expect(JSON.stringify([model.requests, wecom.messages])).not.toMatch(/private (plans|instructions)/);
});
