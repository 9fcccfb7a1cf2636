import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FakeDiscord, OWNER, STRANGER } from '../../fakes/discord.ts';
import { eventually } from '../../support/util.ts';
import { keepsTheChannelContract, onPlatform } from '../contract.ts';

async function startPlatform() {
  const discord = await FakeDiscord.start();
  const firstButton = new Map();
  return {
    discord,
    channel: 'discord',
    config: { token: discord.token, apiRoot: discord.url, allowFrom: [OWNER] },
    connections: () => discord.gateway.ready,
    say: (text, { stranger, file } = {}) => discord.say(text, { from: stranger ? STRANGER : OWNER, file }),
    sayUnreadable: () => discord.say('', { activity: { type: 3 } }),
    repeat: (message) => discord.deliver(message),
    messages: () => discord.messages.filter(({ to }) => to === OWNER),
    approve: (card, { stranger } = {}) => {
      // An app that has not seen the edit yet still shows the buttons.
      if (!firstButton.has(card)) firstButton.set(card, card.buttons[0].custom_id);
      return discord.press(card, firstButton.get(card), { from: stranger ? STRANGER : OWNER });
    },
    drop: () => discord.gateway.drop(),
  };
}

keepsTheChannelContract('Discord', startPlatform);

test('a reply that is rate-limited halfway resumes there, and a message sent while it was off is answered', async () => {
  const platform = await startPlatform();
  const { discord } = platform;
  const { machine, model, sees } = await onPlatform(platform);
  const parts = ['a', 'b', 'c'].map((letter) => letter.repeat(1500));
  const slowDown = (response) => response.writeHead(429, { 'retry-after': '0.1' }).end();
  const accept = (response) =>
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ id: discord.messages.at(-1).id }));
  discord.fault(/^POST .*messages$/, accept, { taken: true });
  discord.fault(/^POST .*messages$/, slowDown);
  model.script('Write.', parts.join('\n\n'));
  discord.say('Write.');
  await sees('ccc');

  await machine.kill();
  discord.gateway.expireSessions();
  model.script('Still there?', 'Yes.');
  discord.say('Still there?');
  await machine.start();
  await sees('Yes.');
  expect(platform.messages().map(({ text }) => text)).toEqual([...parts, 'Yes.']);
});

test("a guest channel covers its threads, and a guest's card goes to an owner who has never written", async () => {
  const platform = await startPlatform();
  const { discord } = platform;
  const room = discord.room();
  const thread = discord.room(room);
  const { machine, model, sees, approve } = await onPlatform(platform, {
    channels: { discord: { guests: [room.id] } },
  });
  const inThread = (text) =>
    eventually(text, () => discord.messages.find((each) => each.channel_id === thread.id && each.text.includes(text)));
  const command = "echo '```' @everyone";
  model.script('Say it.', call('run_bash', { command: `${command} > ${machine.path('out.txt')}` }), 'Said.');
  discord.say(`<@${discord.bot.id}> Say it.`, { from: STRANGER, channel: thread });
  await approve(await sees(command));
  await inThread('Said.');
  expect(machine.read('out.txt')).toBe('``` @everyone\n');

  const help = discord.command('help', undefined, { from: STRANGER, channel: thread });
  await inThread('/stop');
  await eventually('the command to be answered', () => help.callback);
});
