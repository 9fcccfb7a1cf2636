import { once } from 'node:events';
import { WSClient } from '@wecom/aibot-node-sdk';
import { expect, onTestFinished, test } from 'vitest';
import { startProxy } from '../../fakes/proxy.ts';
import { FakeWecom } from '../../fakes/wecom.ts';
import { connected, OWNER, run, stopClock, text } from './support.ts';

const framesOf = (wecom, name) => wecom.frames.filter(({ cmd }) => cmd === name);

test("WeCom's own SDK can use the fake", async () => {
  const wecom = await FakeWecom.start();
  const quiet = () => {};
  const client = new WSClient({
    botId: wecom.botId,
    secret: wecom.secret,
    wsUrl: wecom.url.replace('http', 'ws'),
    logger: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  onTestFinished(() => client.disconnect());
  client.connect();
  await once(client, 'authenticated');

  const data = Buffer.alloc(600_000, '数');
  wecom.say('', { file: { name: '表.csv', data } });
  const [message] = await once(client, 'message.file');
  const { buffer, filename } = await client.downloadFile(message.body.file.url, message.body.file.aeskey);
  expect([filename, buffer.equals(data)]).toEqual(['表.csv', true]);

  await client.replyStream(message, 's1', 'Half', false);
  await client.replyStream(message, 's1', 'Whole', true);
  await expect(client.replyStream(message, 's1', 'More', true)).rejects.toMatchObject({ errcode: 846608 });
  expect(wecom.takeRefusals()).toEqual([846608]);
  const { media_id } = await client.uploadMedia(data, { type: 'file', filename: 'a.csv' });
  await client.sendMediaMessage('owner', 'file', media_id);
  const card = { card_type: 'button_interaction', task_id: 't1', button_list: [{ text: 'Go', key: 'go' }] };
  await client.sendMessage('owner', {
    msgtype: 'template_card',
    template_card: { ...card, main_title: { title: 'A' } },
  });
  wecom.press(wecom.messages[2], /Go/);
  const [press] = await once(client, 'event.template_card_event');
  await client.updateTemplateCard(press, { ...card, main_title: { title: 'B' } });
  expect(wecom.messages).toMatchObject([
    { text: 'Whole', open: false },
    { file: { name: 'a.csv' } },
    { card: { main_title: { title: 'B' } } },
  ]);

  run(wecom);
  await once(client, 'event.disconnected_event');
});

test('wrong credentials are reported, and never as connected', async () => {
  const wecom = await FakeWecom.start();
  const { becomes, health } = run(wecom, { secret: 'wrong' });
  expect((await becomes('down')).reason.en).toMatch(/does not accept the Bot ID and Secret/);
  expect(health.map(({ state }) => state)).toEqual(['connecting', 'down']);
  expect(wecom.takeRefusals()).toEqual([853000]);
});

test('a second process on the bot is reported, and left its connection', async () => {
  const pass = stopClock();
  const { wecom, channel, becomes } = await connected();
  const second = run(wecom);
  expect((await becomes('down')).reason.en).toMatch(/Another process/);
  await pass(180_000);
  expect(framesOf(wecom, 'aibot_subscribe')).toHaveLength(2);
  expect(second.health.at(-1).state).toBe('up');
  await expect(channel.send(OWNER, text('Hi'), 'k')).rejects.toMatchObject({ failure: 'retry' });
});

test('a quiet link is left alone, and a dead one is reported and replaced', async () => {
  const pass = stopClock();
  const { wecom, health, becomes, hear } = await connected();
  await pass(120_000);
  expect(framesOf(wecom, 'ping').length).toBeGreaterThan(2);
  expect(health.map(({ state }) => state)).toEqual(['connecting', 'up']);

  wecom.silent = true;
  await pass(45_000);
  expect((await becomes('down')).reason.en).toMatch(/did not answer/);
  wecom.silent = false;
  await pass(2000);
  await becomes('up');
  expect(await hear('Back?')).toMatchObject({ text: 'Back?' });
});

test('a send whose acknowledgement never comes is not taken as sent', async () => {
  const { wecom, channel } = await connected();
  wecom.silent = true;
  const sending = channel.send(OWNER, text('Hi'), 'k');
  wecom.drop();
  await expect(sending).rejects.toMatchObject({ failure: 'retry', mayHaveArrived: true });
});

test('malformed frames and events of no interest are skipped', async () => {
  const { wecom, hear, health } = await connected();
  for (const frame of ['{', 'null', '{"headers":7}', '{"cmd":"aibot_msg_callback","body":{"msgid":1}}']) {
    wecom.socket.send(frame);
  }
  wecom.say('No chat', { chattype: 'group' });
  wecom.say('', { msgtype: 'event', event: { eventtype: 'enter_chat' } });
  expect(await hear('Sound')).toMatchObject({ text: 'Sound' });
  expect(health).toHaveLength(2);
});

test('the proxy carries the socket and downloads', async () => {
  const wecom = await FakeWecom.start();
  const proxy = await startProxy(wecom.url);
  wecom.url = 'http://wecom.invalid';
  const { channel, becomes, hear } = run(wecom, { proxy: proxy.url });
  await becomes('up');
  const { attachments } = await hear('', { file: { name: 'a.txt', data: Buffer.from('A') } });
  expect(String((await channel.download(attachments[0], new AbortController().signal)).data)).toBe('A');
  expect(proxy.tunnels).toHaveLength(2);
});
