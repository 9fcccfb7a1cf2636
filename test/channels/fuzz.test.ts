// Each channel's reader is given a real payload with parts of it spoilt. It may pass one over, but never throws or hangs.

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as dingtalk from '../../src/channels/dingtalk/inbound.ts';
import * as discord from '../../src/channels/discord/inbound.ts';
import { messageSchema } from '../../src/channels/discord/payloads.ts';
import * as feishu from '../../src/channels/feishu/content.ts';
import { ackFrame, pingFrame, readFrame } from '../../src/channels/feishu/frame.ts';
import * as onebot from '../../src/channels/onebot/content.ts';
import { event as onebotEvent } from '../../src/channels/onebot/payloads.ts';
import * as qq from '../../src/channels/qq/inbound.ts';
import * as slack from '../../src/channels/slack/content.ts';
import { body as slackBody } from '../../src/channels/slack/payloads.ts';
import * as telegram from '../../src/channels/telegram/inbound.ts';
import { updateSchema } from '../../src/channels/telegram/payloads.ts';
import * as wechat from '../../src/channels/wechat/ilink/inbound.ts';
import { message as wechatMessage } from '../../src/channels/wechat/ilink/payloads.ts';
import * as wecom from '../../src/channels/wecom/content.ts';
import { contentSchema } from '../../src/channels/wecom/payloads.ts';
import { silentLog as log } from '../support/util.ts';
import { spoilings, spoilt } from './spoil.ts';

const nothing = () => undefined;
const parsed = (schema, read) => (payload) => {
  const { data } = schema.safeParse(payload);
  return data && read(data);
};

async function readQq(data) {
  const events = [];
  const host = { log, receive: async (batch) => events.push(...batch) };
  await new qq.Inbound({ now: () => 1 }, host, () => ({ grant: nothing })).take({ name: 'C2C_MESSAGE_CREATE', data });
  return events[0];
}

const readFeishu = (type) => (body) =>
  feishu.contentOf({ id: 'om_1', type, content: JSON.stringify(body) ?? '', mentions: new Map() });

/** A name, a payload that says `text`, and what reads it. */
const READERS = [
  [
    'Telegram',
    (text) => ({
      message: {
        ...{ message_id: 1, date: 1, chat: { id: 1, type: 'group' }, from: { id: 1, first_name: 'A' }, text },
        entities: [{ type: 'text_link', offset: 0, length: 0, url: 'https://example.com' }],
        reply_to_message: { caption: 'c', photo: [{ file_id: 'f', width: 1, height: 1 }] },
      },
    }),
    parsed(updateSchema, (update) => telegram.eventOf(update, { id: 9, username: 'bot' }, { addressOf: nothing })),
  ],
  [
    'Discord',
    (content) => ({
      ...{ id: '1', channel_id: '2', author: { id: '3', username: 'a' }, content },
      attachments: [{ filename: 'a.png', title: 'a', url: 'u', content_type: 'image/png' }],
      message_snapshots: [{ message: { content: 'c', sticker_items: [{ name: 's' }] } }],
    }),
    parsed(messageSchema, (message) => discord.messageOf(message, {}, '9')),
  ],
  [
    'Slack',
    (text) => ({
      text: `<@U9> ${text}`,
      files: [{ name: 'a.png', mimetype: 'image/png', url_private_download: 'u' }],
      attachments: [{ is_share: true, text: '<https://a.example|a>' }],
    }),
    parsed(slackBody, (message) => slack.contentOf(message, 'U9')),
  ],
  [
    'a Feishu post',
    (text) => ({
      title: 't',
      content: [
        [
          { tag: 'code_block', text },
          { tag: 'img', image_key: 'k' },
        ],
      ],
    }),
    readFeishu('post'),
  ],
  ['a Feishu card', (text) => ({ title: 't', elements: [[{ tag: 'text', text }]] }), readFeishu('interactive')],
  [
    'DingTalk',
    (text) => ({
      ...{
        msgId: 'm',
        msgtype: 'richText',
        createAt: 1,
        conversationId: 'c',
        conversationType: '2',
        senderStaffId: 's',
      },
      content: { richText: [{ text }, { downloadCode: 'd' }] },
      text: { content: '', repliedMsg: { msgType: 'text', content: '{"text":"q"}' } },
    }),
    (data) => new dingtalk.Inbound({}, { markGroup: nothing }, log).eventOf(dingtalk.MESSAGES, 'p', data),
  ],
  [
    'WeCom',
    (content) => ({
      msgtype: 'mixed',
      mixed: {
        msg_item: [
          { msgtype: 'text', text: { content } },
          { msgtype: 'image', image: { url: 'u', aeskey: 'k' } },
        ],
      },
    }),
    parsed(contentSchema, (message) => ({ text: wecom.withoutMention(wecom.contentOf(message).text) })),
  ],
  [
    'QQ',
    (content) => ({
      ...{ id: 'm', timestamp: '2026-01-01T00:00:00+08:00', author: { user_openid: 'u' }, content },
      mentions: [{ id: 'b', is_you: true }],
      attachments: [{ content_type: 'image/png', url: 'u' }],
    }),
    readQq,
  ],
  [
    'OneBot',
    (text) => ({
      ...{ post_type: 'message', message_type: 'private', time: 1, message_id: 1, self_id: 9, user_id: 2 },
      message: `[CQ:at,qq=9]${text}`,
    }),
    parsed(onebotEvent, ({ message = [] }) => ({ text: onebot.wordsOf(message, '9') })),
  ],
  [
    'WeChat',
    (text) => ({
      ...{ message_id: '1', from_user_id: 'u@im.wechat', create_time_ms: 1 },
      item_list: [
        { text_item: { text }, ref_msg: { svr_id: '2' } },
        { image_item: { media: { encrypt_query_param: 'p', aes_key: 'k' }, aeskey: '00' } },
      ],
    }),
    parsed(wechatMessage, (message) => wechat.eventOf(message, { find: nothing }, 1)),
  ],
];

describe.each(READERS)('%s', (_, saying, read) => {
  test('a spoilt payload gives text or nothing', async () => {
    expect((await read(saying('Hello'))).text).toContain('Hello');
    const property = fc.asyncProperty(spoilings, async (changes) => {
      expect((await read(spoilt(saying('Hello'), changes)))?.text ?? '').toBeTypeOf('string');
    });
    await fc.assert(property, { numRuns: 500 });
  });

  // A search that starts again at each mark would take many minutes over these.
  test('a megabyte of unclosed marks is read', async () => {
    for (const mark of ['<@', '[CQ:', ' @', '`', '&#', ' '])
      expect((await read(saying(`Hello ${mark.repeat(1_000_000 / mark.length)}.`))).text).toContain('Hello');
  });
});

test('a Feishu card is read down to a depth, however far it goes on', () => {
  const content = `{"title":"Top","more":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  expect(feishu.contentOf({ id: 'om_1', type: 'interactive', content, mentions: new Map() }).text).toBe('[Card]\nTop');
});

test('a spoilt Feishu frame is refused, or else can be acknowledged', () => {
  const whole = ackFrame(readFrame(pingFrame(7)), 1, 200);
  const property = fc.property(fc.nat(whole.length), fc.nat(4), fc.uint8Array({ maxLength: 12 }), (at, cut, put) => {
    let frame;
    try {
      frame = readFrame(Buffer.concat([whole.subarray(0, at), put, whole.subarray(at + cut)]));
    } catch (error) {
      expect(error.message).toMatch(/frame|out of range|outside buffer bounds/);
      return;
    }
    expect(JSON.parse(readFrame(ackFrame(frame, 1, 500)).payload)).toEqual({ code: 500 });
  });
  fc.assert(property, { numRuns: 2000 });
});
