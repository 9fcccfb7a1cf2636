import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';

export { sleep };

export const silentLog = pino({ level: 'silent' });

const USUAL_DEADLINE_MS = 20_000;
let usualDeadlineMs = USUAL_DEADLINE_MS;

/** Until this test ends, each wait may last this long. For a test in which a large program starts again and again. */
export function waitUpTo(deadlineMs) {
  usualDeadlineMs = deadlineMs;
  onTestFinished(() => {
    usualDeadlineMs = USUAL_DEADLINE_MS;
  });
}

/** Returns the first truthy value of `probe`. The deadline only stops a hang; it measures nothing. */
export async function eventually(what, probe, deadlineMs = usualDeadlineMs) {
  const began = performance.now();
  while (performance.now() - began < deadlineMs) {
    const value = await probe();
    if (value) return value;
    await sleep(5);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** A real, empty folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'nodgate-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Serves `handle(request, body, response)` on a loopback port until the test ends. */
export async function listen(handle, port = 0) {
  const server = createServer((request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => handle(request, Buffer.concat(chunks), response));
  });
  await new Promise((resolve) => server.listen(port, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

export function replyJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
