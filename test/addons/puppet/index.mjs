// wechaty's mock puppet, driven from another process: it has to live in the gateway's, and the test is outside.
// It speaks lines of JSON with the test, on the loopback port that ends its token.
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { FileBox } from 'file-box';
import { PuppetMock } from 'wechaty-puppet-mock';

function* endless() {
  const megabyte = Buffer.alloc(1024 * 1024);
  while (true) yield megabyte;
}

export default class PuppetLoopback extends PuppetMock {
  #socket;
  #calls = new Map();
  #count = 0;

  async onStart() {
    await super.onStart();
    await this.#connect();
  }

  async onStop() {
    this.#socket?.destroy();
    await super.onStop();
  }

  async messageSendText(chat, text, mentions) {
    await this.#call({ op: 'send', chat, text, mentions });
    return super.messageSendText(chat, text);
  }

  async messageSendFile(chat, file) {
    await this.#call({ op: 'send', chat, file: { name: file.name, base64: await file.toBase64() } });
    return super.messageSendFile(chat, file);
  }

  async messageFile(id) {
    const { name, base64 } = await this.#call({ op: 'fetch', id });
    return base64 === undefined ? FileBox.fromStream(Readable.from(endless()), name) : FileBox.fromBase64(base64, name);
  }

  async #connect() {
    const socket = connect(Number(/\d+$/.exec(this.options.token)), '127.0.0.1').setNoDelay();
    this.#socket = socket;
    await once(socket, 'connect');
    createInterface(socket)
      .on('line', (line) => this.#obey(JSON.parse(line)))
      .on('error', () => {});
    // As a real puppet does, it logs out when its link goes, and comes back by itself.
    socket.on('close', async () => {
      for (const settle of this.#calls.values()) settle({ error: 'link lost' });
      if (this.state.active() !== true) return;
      await this.logout('link lost');
      await this.#connect().catch((error) => this.emit('error', error));
    });
    this.#tell({ op: 'hello', token: this.options.token });
  }

  #tell(frame) {
    this.#socket.write(`${JSON.stringify(frame)}\n`);
  }

  #call(frame) {
    const call = ++this.#count;
    this.#tell({ ...frame, call });
    return new Promise((resolve, reject) =>
      this.#calls.set(call, ({ error, result }) => (error ? reject(new Error(error)) : resolve(result))),
    );
  }

  #obey({ op, ...frame }) {
    const { mocker } = this;
    if (op === 'answer') this.#calls.get(frame.call)(frame);
    if (op === 'scan') mocker.scan(frame.qrcode, frame.status);
    if (op === 'logout') this.logout(frame.reason);
    if (op === 'login') {
      for (const each of frame.contacts) if (!mocker.cacheContactPayload.has(each.id)) mocker.createContact(each);
      if (!mocker.cacheRoomPayload.has(frame.room.id)) mocker.createRoom(frame.room);
      mocker.login(frame.contacts[0]);
      this.#tell({ op: 'ready' });
    }
    if (op === 'message') {
      if (!mocker.cacheMessagePayload.has(frame.id)) mocker.MessageMock.create(frame);
      this.emit('message', { messageId: frame.id });
    }
  }
}
