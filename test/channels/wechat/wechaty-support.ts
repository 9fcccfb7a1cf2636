// WeChat as the loopback puppet (test/addons/puppet) sees it. The Wechaty and the mock puppet between are real.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { beforeEach, expect, onTestFinished } from 'vitest';
import { installAddon } from '../../../src/system/addons.ts';
import { pathWithNpm } from '../../addons/npm.ts';

const ADDONS = resolve('test/addons');
export const PUPPET = 'wechaty-puppet-loopback';
export const [SELF, OWNER, STRANGER, OFFICIAL] = ['wxid_self', 'wxid_owner', 'wxid_stranger', 'daily_news'];
export const ROOM = '42@chatroom';
export const KIND = { unknown: 0, file: 1, voice: 2, sticker: 5, image: 6, text: 7, payment: 11, link: 14 };

const CONTACTS = [
  { id: SELF, name: '小助手 (bot)', type: 1 },
  { id: OWNER, name: '老王', type: 1 },
  { id: STRANGER, name: 'Sam', type: 1 },
  { id: OFFICIAL, name: 'Daily News', type: 2 },
  { id: 'weixin', name: '微信团队', type: 1 },
];

export function skipWithoutWechaty() {
  const missing = !process.env.CI && !existsSync(`${ADDONS}/node_modules/wechaty`);
  beforeEach(({ skip }) => skip(missing, 'wechaty is not installed: run npm ci --ignore-scripts in test/addons'));
}

/** The real install, with an npm that links to the packages in test/addons. */
export function installWechaty(home) {
  const PATH = pathWithNpm(`mkdir node_modules
ln -s "$ADDONS/node_modules/wechaty" "$ADDONS/node_modules/file-box" node_modules
ln -s "$ADDONS/puppet" node_modules/${PUPPET}`);
  const { signal } = new AbortController();
  return installAddon({ home, name: 'wechaty', packages: {}, env: { PATH, ADDONS }, signal, onOutput: () => {} });
}

export class FakeWechat {
  /** The links whose puppet has logged in. */
  ready = new Set();
  links = new Set();
  sent = [];
  fetched = [];
  refusals = [];
  /** While set, every send fails with it. */
  outage;
  /** Whether a puppet that connects is logged in without a scan. */
  remembersLogin = true;
  #files = new Map();
  #count = 0;

  static async start(port = 0) {
    const wechat = new FakeWechat();
    wechat.server = createServer((socket) => wechat.#serve(socket)).listen(port, '127.0.0.1');
    await once(wechat.server, 'listening');
    wechat.token = `puppet-token-${wechat.server.address().port}`;
    onTestFinished(() => {
      wechat.server.close();
      for (const socket of wechat.links) socket.destroy();
      expect(wechat.refusals).toEqual([]);
    });
    return wechat;
  }

  get config() {
    return {
      backend: 'wechaty',
      puppet: PUPPET,
      puppetToken: this.token,
      sendGapSeconds: 0,
      captionWaitSeconds: 0,
      allowFrom: [OWNER],
    };
  }

  tell(frame, links = this.links) {
    for (const socket of links) socket.write(`${JSON.stringify(frame)}\n`);
    return frame;
  }

  login(links) {
    const room = { id: ROOM, topic: '家人', memberIdList: [SELF, OWNER, STRANGER] };
    this.tell({ op: 'login', contacts: CONTACTS, room }, links);
  }

  logout(reason) {
    this.ready.clear();
    this.tell({ op: 'logout', reason });
  }

  drop() {
    this.ready.clear();
    for (const socket of this.links) socket.end();
  }

  /** A file with no `data` never ends. `rest` is laid over the puppet's payload. */
  say(text, { from = OWNER, file, mentions, ...rest } = {}) {
    const id = `message-${++this.#count}`;
    if (file) this.#files.set(id, { name: file.name, base64: file.data?.toString('base64') });
    return this.tell({
      op: 'message',
      id,
      talkerId: from,
      timestamp: Date.now(),
      ...(file ? { type: KIND.file, filename: file.name, text: '<msg/>' } : { type: KIND.text, text }),
      ...(mentions ? { roomId: ROOM, mentionIdList: mentions } : { listenerId: from === SELF ? OWNER : SELF }),
      ...rest,
    });
  }

  #serve(socket) {
    this.links.add(socket.setNoDelay());
    socket.on('close', () => {
      this.links.delete(socket);
      this.ready.delete(socket);
    });
    createInterface(socket)
      .on('error', () => {})
      .on('line', (line) => {
        const { op, call, ...frame } = JSON.parse(line);
        if (op === 'hello' && frame.token !== this.token) this.refusals.push('a wrong token');
        if (op === 'hello' && this.remembersLogin) this.login([socket]);
        if (op === 'ready') this.ready.add(socket);
        if (op === 'send') this.tell({ op: 'answer', call, error: this.outage ?? this.#take(frame, socket) }, [socket]);
        if (op === 'fetch') {
          this.fetched.push(frame.id);
          this.tell({ op: 'answer', call, result: this.#files.get(frame.id) }, [socket]);
        }
      });
  }

  /** Returns why it is refused, if it is. */
  #take({ chat, text, file, mentions }, socket) {
    const refusal =
      (!this.ready.has(socket) && 'not logged in') ||
      (chat !== ROOM && !CONTACTS.some(({ id }) => id === chat) && 'no such chat') ||
      (!file && !(text?.trim() && text.length <= 2000) && 'empty or too long') ||
      ((mentions?.length || /@.*\u2005/.test(text)) && 'a mention');
    if (refusal) this.refusals.push(refusal);
    else this.sent.push({ chat, text, file: file && { name: file.name, data: Buffer.from(file.base64, 'base64') } });
    return refusal;
  }
}
