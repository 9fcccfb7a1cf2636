// One round: a fresh process, fresh servers and the same conversation for either subject.
import { setTimeout as sleep } from 'node:timers/promises';
import { ending, question, startAnthropic } from './anthropic.mjs';
import { launch } from './child.mjs';
import { startTelegram } from './telegram.mjs';

export const CHATS = 20;
export const REPLIES = 20;
const OWNERS = Array.from({ length: CHATS + 1 }, (_, index) => 1001 + index);
/** Lets the subject finish its turn and poll again, so that each message finds it idle. */
const PAUSE_MS = 25;

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function medianOf(count, measure) {
  const values = [];
  for (let round = 0; round < count; round++) values.push(await measure(round));
  return median(values);
}

async function converse(child, telegram, anthropic, waitMs) {
  let asked = 0;

  /** The time from a message in each of these chats to the last of their replies. */
  async function ask(what, chatIds) {
    const numbered = chatIds.map((chatId) => ({ chatId, number: ++asked }));
    const replies = Promise.all(numbered.map(({ chatId, number }) => telegram.replyTo(chatId, ending(number))));
    const began = performance.now();
    telegram.deliver(numbered.map(({ chatId, number }) => ({ chatId, text: question(number) })));
    const arrivals = await child.expect(`answer ${what}`, replies);
    await sleep(PAUSE_MS);
    return Math.max(...arrivals) - began;
  }

  const [owner, ...others] = OWNERS;
  const startMs = (await child.expect('poll for updates', telegram.firstPoll)) - child.spawnedAt;
  // No pause comes first: whatever a subject put off in order to start sooner is paid for here.
  const firstReplyMs = await ask('the first message', [owner]);
  if (waitMs) await sleep(waitMs);
  const replyTimes = [];
  for (let count = 0; count < REPLIES; count++) replyTimes.push(await ask('a later message', [owner]));
  const memoryBytes = child.residentBytes();
  const concurrentMs = await ask(`${CHATS} chats at once`, others);
  return {
    startMs,
    coldReplyMs: startMs + firstReplyMs,
    replyMs: median(replyTimes),
    memoryBytes,
    concurrentMs,
    firstRequestBytes: anthropic.requestBytes[0],
    requestsPerMessage: anthropic.requestBytes.length / asked,
  };
}

/** `waitMs` passes after the first reply. */
export async function runRound(subject, waitMs = 0) {
  const [telegram, anthropic] = await Promise.all([startTelegram(), startAnthropic()]);
  const child = launch(subject, { apiRoot: telegram.url, baseUrl: anthropic.url, owners: OWNERS });
  try {
    return await converse(child, telegram, anthropic, waitMs);
  } finally {
    await child.stop();
    telegram.close();
    anthropic.close();
  }
}
