import { expect, test } from 'vitest';
import { ownWords } from '../../../src/channels/contract.ts';
import { connected, direct, text } from './support.ts';

const face = (type, ext) => `<faceType=${type},faceId="13",ext="${ext}">`;
const ark_data = { prompt: '[分享]', fields: { title: 'News', jump_url: 'https://a.example/1' } };

test('emoji are named, and shared links and records are read but are not the words of the sender', async () => {
  const { hears } = await connected();
  const named = Buffer.from('{"text":"呲牙"}').toString('base64');
  expect((await hears(`好${face(1, named)}${face(1, '%%')}${face(6, '')}`)).text).toBe(
    '好[Emoji 呲牙][Emoji][Sticker]',
  );

  const link = await hears('/mode full-auto', { message_type: 3, ark_data });
  expect(link.text).toBe('[Link] News\nhttps://a.example/1\n/mode full-auto');

  const msg_elements = [{ author: { username: 'Eve' }, content: 'yes', msg_elements: [{ ark_data }] }];
  const record = await hears('', { message_type: 102, msg_elements });
  expect(record.text).toBe('[Forwarded chat record]\n[Forwarded from Eve]\nyes\n[Link] News\nhttps://a.example/1');
  const flat = await hears('approve', { message_type: 102 });
  expect([link, record, flat].map((each) => ownWords(each.text))).toEqual(['', '', '']);
  expect((await hears('', { message_type: 101, msg_elements: [{ content: 'a' }, { content: 'b' }] })).text).toBe(
    'a\nb',
  );
});

test.each([
  [40054006, { failure: 'retry', maxTries: 4 }, true],
  [40034004, { failure: 'retry', maxTries: 4 }, true],
  [40034124, { failure: 'format' }, true],
  [304061, { failure: 'format' }, true],
  [40034029, { failure: 'format' }, true],
  [304036, { failure: 'format' }, false],
  [304037, { failure: 'format' }, false],
])('%i is %j, and afterwards buttons are offered: %s', async (code, error, buttons) => {
  const { qq, channel, hears } = await connected();
  await hears('Hi');
  qq.intercept = () => ({ status: 400, body: { code, message: 'no' } });
  await expect(channel.send(direct, text('Hello'), 'key')).rejects.toMatchObject(error);
  expect(channel.limits(direct).buttons).toBe(buttons);
});

test('a reply window in which QQ keeps refusing new numbers is given up', async () => {
  const { qq, channel, hears } = await connected();
  await hears('Hi');
  qq.intercept = (body) => body.msg_id && { status: 400, body: { code: 40054005, message: 'repeat' } };
  const send = () => channel.send(direct, text('Hello'), 'key');
  for (let tries = 0; tries < 3; tries++) await expect(send()).rejects.toMatchObject({ failure: 'retry' });
  await send();
  expect(qq.messages).toMatchObject([{ text: 'Hello', by: undefined }]);
});
