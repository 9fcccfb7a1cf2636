import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createTerminal } from '../../../src/channels/terminal/channel.ts';
import { runTerminalChat } from '../../../src/channels/terminal/client.ts';
import { fromGateway, SOCKET } from '../../../src/channels/terminal/protocol.ts';
import { rendered, wrapped } from '../../../src/channels/terminal/render.ts';
import { connectSocket } from '../../../src/system/socket.ts';
import { eventually, scratchFolder, silentLog } from '../../support/util.ts';

const address = { channel: 'terminal', chat: 'local' };

beforeEach(() => void vi.stubEnv('TERM', 'xterm').stubEnv('NO_COLOR', ''));
afterEach(() => void vi.unstubAllEnvs().useRealTimers());

async function startGateway(home = scratchFolder(), state = new Map()) {
  const [events, released, reports] = [[], [], []];
  const channel = createTerminal({
    home,
    receive: async (batch) => void events.push(...batch),
    report: (health) => reports.push(health),
    release: (to) => released.push(to),
    state,
    menu: [],
    log: silentLog,
  });
  const abort = new AbortController();
  const running = channel.run(abort.signal);
  const stop = () => {
    abort.abort();
    return running;
  };
  onTestFinished(stop);
  await eventually('the socket', () => reports.some((health) => health.state === 'up'));
  const send = (markdown, more = {}) => channel.send(address, { kind: 'text', markdown, ...more }, 'key');
  const heard = (count) => eventually('a message', () => events[count - 1]);
  return { home, state, channel, events, released, stop, send, heard };
}

async function openChat(gateway, isTTY = false) {
  const input = Object.assign(new PassThrough(), { isTTY });
  const output = Object.assign(new PassThrough(), { isTTY, columns: 11, rows: 24 });
  const before = gateway.released.length;
  const chat = { input, text: '', outcome: runTerminalChat({ home: gateway.home, language: 'zh', input, output }) };
  output.setEncoding('utf8').on('data', (text) => {
    chat.text += text;
  });
  await eventually('the client', () => gateway.released.length > before);
  return chat;
}

describe('the channel', () => {
  test('holds a message until a client has shown it', async () => {
    const gateway = await startGateway();
    await expect(gateway.send('early')).rejects.toMatchObject({ failure: 'hold' });
    const mute = await connectSocket(gateway.home, SOCKET, fromGateway);
    expect(await eventually('the release', () => gateway.released[0])).toEqual(address);
    const unseen = gateway.send('unseen');
    mute.close();
    await expect(unseen).rejects.toMatchObject({ failure: 'hold' });
  });

  test('gives a new client what a stuck one has not shown', async () => {
    const gateway = await startGateway();
    await connectSocket(gateway.home, SOCKET, fromGateway);
    await eventually('the release', () => gateway.released[0]);
    const sending = gateway.send('hello');
    const chat = await openChat(gateway);
    await sending;
    expect(chat.text).toBe('hello\n');
  });

  test('shows the whole chat to every client', async () => {
    const gateway = await startGateway();
    const [first, second] = [await openChat(gateway), await openChat(gateway)];
    first.input.write('你好\n');
    expect(await gateway.heard(1)).toMatchObject({
      address,
      direct: true,
      text: '你好',
      sender: { id: 'local', language: 'zh' },
    });
    await gateway.send('**hi**');
    await eventually('both', () => first.text.includes('hi') && second.text.includes('hi'));
    expect([first.text, second.text]).toEqual(['hi\n', '› 你好\nhi\n']);
  });

  test('orders answers around a card, across a restart with the clock set back', async () => {
    const gateway = await startGateway();
    const chat = await openChat(gateway);
    chat.input.write('y\n');
    const card = await gateway.send('Run it?');
    expect((await gateway.heard(1)).moment.order).toBeLessThan(card.moment.order);
    await gateway.stop();
    expect(await chat.outcome).toBe('gateway-gone');

    vi.setSystemTime(0);
    const next = await startGateway(gateway.home, gateway.state);
    (await openChat(next)).input.write('y\n');
    expect((await next.heard(1)).moment.order).toBeGreaterThan(card.moment.order);
  });

  test('saves files of one name side by side, inside the home', async () => {
    const gateway = await startGateway();
    const chat = await openChat(gateway);
    for (const text of ['one', 'two']) {
      await gateway.channel.send(
        address,
        { kind: 'file', name: '../../a.txt', data: Buffer.from(text), image: false },
        text,
      );
    }
    const paths = chat.text.trim().replaceAll('📎 ', '').split('\n');
    expect(paths.map((path) => path.startsWith(gateway.home) && readFileSync(path, 'utf8'))).toEqual(['one', 'two']);
  });
});

describe('the client', () => {
  test('says when there is no gateway', async () => {
    const streams = { input: new PassThrough(), output: new PassThrough() };
    expect(await runTerminalChat({ home: scratchFolder(), language: 'en', ...streams })).toBe('no-gateway');
  });

  test('prints the answer to a pipe that has ended, and an outcome as one line', async () => {
    const gateway = await startGateway();
    const chat = await openChat(gateway);
    chat.input.end('hi');
    await gateway.heard(1);
    await gateway.send('draft', { progress: true });
    const { messageId } = await gateway.send('Run?\n`ls`');
    await gateway.channel.edit(address, messageId, { kind: 'text', markdown: '**Approved**\n`ls`' });
    expect(await chat.outcome).toBe('left');
    expect(chat.text).toBe('Run?\nls\nApproved\n');
  });

  test.each([
    ['marked', ['see \x1b[200~a\r', '\tb\x1b[2', '01~', '\r'], 'see a\n\tb'],
    ['unmarked', ['a\rb\r'], 'a\nb'],
  ])('sends a paste that is %s as one message', async (_, chunks, text) => {
    const gateway = await startGateway();
    const chat = await openChat(gateway, true);
    for (const chunk of chunks) chat.input.write(chunk);
    expect((await gateway.heard(1)).text).toBe(text);
  });

  test('stops the work on Ctrl-C, and leaves on the second', async () => {
    const gateway = await startGateway();
    const chat = await openChat(gateway, true);
    chat.input.write('\x03');
    expect((await gateway.heard(1)).text).toBe('/stop');
    chat.input.write('\x03');
    expect(await chat.outcome).toBe('left');
  });

  test.each(['\x04', '/exit\r'])('leaves on %j, and restores the terminal', async (keys) => {
    const chat = await openChat(await startGateway(), true);
    chat.input.write(keys);
    expect(await chat.outcome).toBe('left');
    await eventually('the reset', () => chat.text.includes('\x1b[?2004l'));
  });

  test('erases as many rows as progress took, and keeps what is being typed', async () => {
    const gateway = await startGateway();
    const chat = await openChat(gateway, true);
    chat.input.write('half');
    const { messageId } = await gateway.send('中'.repeat(11), { progress: true });
    chat.text = '';
    await gateway.channel.remove(address, messageId);
    await eventually('the prompt', () => chat.text.includes('› half'));
    expect(chat.text.startsWith('\r\x1b[3A\x1b[J')).toBe(true);
  });

  test.each([
    ['', true],
    ['1', false],
  ])('with NO_COLOR=%j, bold is %s', async (value, bold) => {
    vi.stubEnv('NO_COLOR', value);
    const gateway = await startGateway();
    const chat = await openChat(gateway, true);
    await gateway.send('**hi**');
    expect(chat.text.includes('\x1b[1mhi')).toBe(bold);
  });
});

describe('rendering', () => {
  test.each(['a\x1b[2J', '`\x9b2J`', '```\n\b\u202e\n```', '[a](<b\x1bc>)', '|a|\n|-|\n|\x07|'])(
    'spells out the controls in %j',
    (markdown) => {
      expect(rendered(markdown, 80, false)).toMatch(/^[ -~\n]*\\u\{\w+\}[ -~\n]*$/);
    },
  );

  test('a character reference does not become a control', () => {
    expect(rendered('&#27;[2J', 80, false)).toBe('&#27;[2J');
  });

  test('wraps by columns without cutting a character', () => {
    expect(wrapped('a中文👩‍💻b', 4)).toEqual(['a中', '文👩‍💻', 'b']);
  });
});
