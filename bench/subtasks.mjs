// Measures a task that delegates to subtasks, whose model takes a different time over each.
import { setTimeout as sleep } from 'node:timers/promises';
import { ending, question, startAnthropic, toolCallReply } from './anthropic.mjs';
import { launch } from './child.mjs';
import { gateway } from './subjects.mjs';
import { startTelegram } from './telegram.mjs';

const OWNER = 1001;

/** From the message to the answer, in milliseconds. */
export async function subtasksMs(delays) {
  let waited = 0;
  const anthropic = await startAnthropic(async (last) => {
    const delay = /Take (\d+) ms/.exec(last)?.[1];
    if (last.includes('tool_result')) return undefined;
    if (delay) return sleep(Number(delay)).then(() => void waited++);
    return last.includes(question(2))
      ? toolCallReply('delegate', { tasks: delays.map((ms) => `Take ${ms} ms`) })
      : undefined;
  });
  const telegram = await startTelegram();
  const child = launch(gateway, { apiRoot: telegram.url, baseUrl: anthropic.url, owners: [OWNER] });
  const ask = async (number) => {
    const reply = telegram.replyTo(OWNER, ending(number));
    const began = performance.now();
    telegram.deliver([{ chatId: OWNER, text: question(number) }]);
    return (await child.expect('answer a task', reply)) - began;
  };
  try {
    await child.expect('poll for updates', telegram.firstPoll);
    await ask(1);
    const ms = await ask(2);
    if (waited !== delays.length) throw new Error(`Only ${waited} subtasks ran.`);
    return ms;
  } finally {
    await child.stop();
    telegram.close();
    anthropic.close();
  }
}
