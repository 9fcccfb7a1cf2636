// One gateway under load: 500 chats write at once, again and again, and then fall silent.
import { setTimeout as sleep } from 'node:timers/promises';
import { ending, question, startAnthropic } from './anthropic.mjs';
import { launch } from './child.mjs';
import { median } from './round.mjs';
import { gateway } from './subjects.mjs';
import { startTelegram } from './telegram.mjs';

export const LOAD_CHATS = 500;
export const WAVES = 20;
const OWNERS = Array.from({ length: LOAD_CHATS }, (_, index) => 1001 + index);
const TIMEOUT_SECONDS = 60;
/** Long enough for garbage collection to finish after the load, so that it is not counted as idle CPU. */
const SETTLE_MS = 15_000;
const IDLE_SECONDS = 10;

export async function underLoad() {
  const [telegram, anthropic] = await Promise.all([startTelegram(), startAnthropic()]);
  const child = launch(gateway, { apiRoot: telegram.url, baseUrl: anthropic.url, owners: OWNERS });
  try {
    await child.expect('poll for updates', telegram.firstPoll);
    const waves = [];
    for (let wave = 0; wave < WAVES; wave++) {
      const numbered = OWNERS.map((chatId, index) => ({ chatId, number: 100_000 + wave * LOAD_CHATS + index }));
      const replies = Promise.all(numbered.map(({ chatId, number }) => telegram.replyTo(chatId, ending(number))));
      const began = performance.now();
      telegram.deliver(numbered.map(({ chatId, number }) => ({ chatId, text: question(number) })));
      const arrivals = await child.expect(`answer ${LOAD_CHATS} chats at once`, replies, TIMEOUT_SECONDS);
      waves.push({ ms: Math.max(...arrivals) - began, bytes: child.residentBytes() });
    }
    await sleep(SETTLE_MS);
    const [cpuBefore, requestsBefore] = [child.cpuMs(), anthropic.requestBytes.length];
    await sleep(IDLE_SECONDS * 1000);
    const bytes = waves.map((wave) => wave.bytes);
    return {
      concurrentMs: median(waves.map(({ ms }) => ms)),
      earlyBytes: median(bytes.slice(WAVES / 4, WAVES / 2)),
      lateBytes: median(bytes.slice(-WAVES / 4)),
      restingBytes: child.residentBytes(),
      idleCpuMs: (child.cpuMs() - cpuBefore) / IDLE_SECONDS,
      idleRequests: anthropic.requestBytes.length - requestsBefore,
    };
  } finally {
    await child.stop();
    telegram.close();
    anthropic.close();
  }
}
