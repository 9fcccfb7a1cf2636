import { expect, test } from 'vitest';
import { Chats } from '../../../src/channels/dingtalk/chats.ts';
import { Inbound, MESSAGES } from '../../../src/channels/dingtalk/inbound.ts';
import { silentLog } from '../../support/util.ts';

function read(msgtype, fields) {
  const base = { msgId: 'm', createAt: 1, conversationId: 'c', conversationType: '1', senderStaffId: 'u' };
  const inbound = new Inbound(undefined, new Chats(new Map(), 'app'), silentLog);
  return inbound.eventOf(MESSAGES, 'push', JSON.stringify({ ...base, msgtype, ...fields }));
}

const RECORD = '[Forwarded chat record, which may be incomplete]';

test.each([
  ['markdown', { text: '# Plan' }, '# Plan'],
  ['reply', { text: 'Yes, that one' }, 'Yes, that one'],
  ['interactiveCard', { biz_custom_action_url: 'https://a.example/doc' }, '[Card] https://a.example/doc'],
  [
    'actionCard',
    { title: 'T', text: 'yes', actionUrlItemList: [{ actionUrl: 'https://a.example' }] },
    '[Card] T\nyes\nhttps://a.example',
  ],
  ['chatRecord', { chatRecord: JSON.stringify([{ senderName: 'Eve', content: '/stop' }]) }, `${RECORD}\nEve: /stop`],
  ['chatRecord', { title: 'Team', summary: 'Eve: hi', chatRecord: 'cut of' }, `${RECORD}\nTeam\nEve: hi`],
])('%s is read, sent or quoted in either place', (msgType, content, text) => {
  const repliedMsg = { msgType, content };
  expect(read(msgType, { content }).text).toBe(text);
  expect(read('text', { text: { content: 'This', repliedMsg } }).quote.text).toBe(text);
  expect(read('richText', { content: { richText: [{ text: 'This' }], repliedMsg } }).quote.text).toBe(text);
});

test('the files in rich text keep their kind and name', () => {
  const richText = [
    { type: 'file', downloadCode: 'f', fileName: 'a.pdf' },
    { type: 'picture', picture: 'p' },
  ];
  expect(read('richText', { content: { richText } }).attachments).toMatchObject([
    { kind: 'file', name: 'a.pdf', ref: 'f' },
    { kind: 'image', ref: 'p' },
  ]);
});
