import { fstatSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { TERMINAL } from '../channels/list.ts';
import type { Config } from '../config/schema.ts';
import { openFoundation } from '../gateway/foundation.ts';
import { type Gateway, startGateway } from '../gateway/gateway.ts';
import { Problem } from '../i18n/problem.ts';
import { languageHere, warn } from './output.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** With no chat app there is only the terminal, unless nobody is there, as under a service manager. */
function hasOnlyTheTerminal(config: Config): boolean {
  const nobodyThere = !process.stdin.isTTY && fstatSync(0).isCharacterDevice();
  return !nobodyThere && Object.values(config.channels).every((channel) => !channel);
}

/** A second signal finds no listener, and so ends the process at once. */
function signalled(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of SIGNALS) process.off(signal, stop);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
}

async function terminalReady(gateway: Gateway): Promise<void> {
  for (; ; await sleep(5)) {
    const health = gateway.health().get(TERMINAL);
    if (health?.state === 'up') return;
    if (health?.state === 'down') throw new Problem(health.reason);
  }
}

/** Runs the gateway until a signal comes or, if `chatting`, until the person leaves the terminal chat. */
export async function start(chatting: (config: Config) => boolean = hasOnlyTheTerminal): Promise<number> {
  const stopSignal = signalled();
  // Log lines would break into the chat.
  const base = openFoundation(process.env, (config) => !chatting(config));
  const { log, config, home } = base;
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'unhandled rejection'));
  process.on('uncaughtException', (error) => {
    log.fatal({ err: error }, 'crashed');
    warn({ en: base.mask(`Nodgate crashed: ${error.message}`), zh: base.mask(`Nodgate 崩溃了：${error.message}`) });
    process.exit(1);
  });

  const gateway = await startGateway(base, {
    env: process.env,
    announce: (text) => warn(text, languageHere(config())),
  });
  log.info({ home }, 'started');
  const inTerminal = async (): Promise<unknown> => {
    const { chatIn } = await import('./terminal.ts');
    await terminalReady(gateway);
    return chatIn(home, languageHere(config()));
  };
  try {
    await Promise.race([stopSignal, ...(chatting(config()) ? [inTerminal()] : [])]);
  } finally {
    await gateway.stop();
    log.info('stopped');
  }
  return 0;
}
