// One owner's chat with a gateway whose model follows a script.
import { setTimeout as sleep } from 'node:timers/promises';
import { ending, question, startAnthropic, textReply, toolCallReply } from './anthropic.mjs';
import { launch } from './child.mjs';
import { gateway } from './subjects.mjs';
import { startTelegram } from './telegram.mjs';

const OWNER = 1001;
const TIMEOUT_SECONDS = 180;

/** A step is a call as `[name, input]`, a list of calls for one reply, or the text of the answer. */
function replyFor(step, number) {
  if (typeof step === 'string') return textReply(`${step}\n\n${ending(number)}`);
  return Array.isArray(step[0]) ? step.flatMap((call) => toolCallReply(...call)) : toolCallReply(...step);
}

/** `onRequest` is given the body of each request to the model. The other options are for `launch`. */
export async function withGateway(work, { onRequest, ...options } = {}) {
  let script = [];
  let failure;
  let asked = 0;
  const anthropic = await startAnthropic((last, body) => {
    onRequest?.(body);
    if (last.includes('"is_error":true')) failure = last;
    return script.length > 0 ? replyFor(script.shift(), asked) : undefined;
  });
  const telegram = await startTelegram();
  const child = launch(gateway, { apiRoot: telegram.url, baseUrl: anthropic.url, owners: [OWNER], ...options });

  /**
   * Resolves to the milliseconds until a reply that holds `words`, the event loop's CPU time, and the taps. On each
   * card it taps the first of the `buttons` that is there.
   */
  async function send(text, words, { buttons = [], photo } = {}) {
    let taps = 0;
    telegram.onButtons((offered) => {
      const [tapped] = buttons.flatMap((label) => offered.filter(({ text }) => text.startsWith(label)));
      if (!tapped) return;
      taps++;
      telegram.deliver([{ chatId: OWNER, text: tapped.callback_data }]);
    });
    const reply = telegram.replyTo(OWNER, words);
    const [began, cpuBefore] = [performance.now(), child.cpuMs({ onlyLoop: true })];
    telegram.deliver([{ chatId: OWNER, text, photo }]);
    const ms = (await child.expect(`answer ${text}`, reply, TIMEOUT_SECONDS)) - began;
    await sleep(25);
    return { ms, taps, cpuMs: child.cpuMs({ onlyLoop: true }) - cpuBefore };
  }

  /** The model takes one of the `steps` for each request, and then answers. */
  async function task(steps, options) {
    script = [...steps];
    const result = await send(question(++asked), ending(asked), options);
    if (failure) throw new Error(`A call failed: ${failure.slice(0, 500)}`);
    return result;
  }

  try {
    await child.expect('poll for updates', telegram.firstPoll);
    return await work({ home: child.folder, child, send, task });
  } finally {
    await child.stop();
    telegram.close();
    anthropic.close();
  }
}
