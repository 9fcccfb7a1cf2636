import { getEventListeners, once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { LinkClosed, LinkRefused, openLink } from '../../../src/channels/kit/link.ts';
import { verbatim } from '../../../src/i18n/text.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { eventually, listen } from '../../support/util.ts';

const route = { name: verbatim('Chat'), proxy: undefined };

function stopper() {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  return stop;
}

async function serve(greet, options) {
  const { server, url } = await listen(() => {});
  new WebSocketServer({ server, ...options }).on('connection', greet);
  return url.replace('http', 'ws');
}

/** The frames, and then the error that ended them if there was one. */
async function drain({ frames }) {
  const all = [];
  try {
    for await (const frame of frames) all.push(String(frame));
  } catch (error) {
    all.push(error);
  }
  return all;
}

test('frames that came before a close are all read, through a proxy too, and then its code is thrown', async () => {
  const url = await serve((client) => {
    for (const frame of 'ab') client.send(frame);
    client.close(4004);
  });
  const proxy = await startProxy(url);
  const { signal } = stopper();
  const link = await openLink({ ...route, proxy: proxy.url }, url, { signal });
  const [a, b, closed] = await drain(link);
  expect([a, b, closed instanceof LinkClosed, closed.code]).toEqual(['a', 'b', true, 4004]);
  expect(() => link.send('late')).toThrow(expect.objectContaining({ failure: 'retry' }));
  expect([proxy.tunnels.length, getEventListeners(signal, 'abort').length]).toEqual([1, 0]);
});

test('answered pings keep a quiet link, and an abort ends it quietly', async () => {
  let pings = 0;
  const stop = stopper();
  const link = await openLink(route, await serve((client) => client.on('ping', () => pings++)), stop);
  link.heartbeat(100);
  await eventually('several pings', () => pings > 4);
  stop.abort();
  expect(await drain(link)).toEqual([]);
});

test('a link that answers nothing is given up', async () => {
  const link = await openLink(route, await serve(() => {}, { autoPong: false }), stopper());
  link.heartbeat(10);
  expect(String(await drain(link))).toMatch(/gone silent/);
});

test('an oversized frame ends the link, and the network is not blamed', async () => {
  const url = await serve((client) => client.send('x'.repeat(100)));
  const link = await openLink(route, url, { signal: stopper().signal, maxFrameBytes: 10 });
  expect(await drain(link)).toMatchObject([
    { failure: 'retry', message: expect.stringContaining('sent more than 10 B in one piece') },
  ]);
});

test('a refused upgrade gives its status, and an abort ends a handshake that hangs', async () => {
  const refusing = await listen((_request, _body, response) => response.writeHead(401).end());
  const refusal = await openLink(route, refusing.url, stopper()).catch((error) => error);
  expect([refusal instanceof LinkRefused, refusal.status]).toEqual([true, 401]);

  const hanging = await listen(() => {});
  const stop = stopper();
  const opening = openLink(route, hanging.url, stop);
  await once(hanging.server, 'request');
  stop.abort();
  await expect(opening).rejects.toThrow();
});
