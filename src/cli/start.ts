import { fstatSync } from 'node:fs';
import { openHome } from '../config/home.ts';
import { type Config, channelsOf } from '../config/schema.ts';
import { FEATURES } from '../features/list.ts';
import { openBase } from '../gateway/base.ts';
import { isGatewayRunning } from '../gateway/control.ts';
import { startGateway } from '../gateway/gateway.ts';
import { type Text, t } from '../i18n/text.ts';
import { lockOrJoin } from './home-in-use.ts';
import { languageIn } from './output.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** True if no chat app is set up, unless nobody is at the terminal, as under a service manager. */
function hasOnlyTheTerminal(config: Config): boolean {
  const isUnattended = !process.stdin.isTTY && fstatSync(0).isCharacterDevice();
  return !isUnattended && Object.values(channelsOf(config)).every((channel) => !channel);
}

/** A second signal finds no listener, and so ends the process at once. */
function waitForSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of SIGNALS) process.off(signal, stop);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
}

/** Runs the gateway until a signal comes or, if `opensChat`, until the person leaves the terminal chat. */
export async function start(
  opensChat: (config: Config) => boolean = hasOnlyTheTerminal,
  { isService = false } = {},
): Promise<number> {
  const stopSignal = waitForSignal();
  // Log lines would break into the chat, and others may read what a service prints.
  const base = await lockOrJoin(
    () => openBase(process.env, (config) => !isService && !opensChat(config)),
    async (inUse) => ((await isGatewayRunning(openHome(process.env))) ? Promise.reject(inUse) : undefined),
  );
  const { log, config, home, mask } = base;
  const announce = (text: Text, secret?: Text, { expires = false } = {}): void => {
    const language = languageIn(config());
    if (isService) log.info(mask(text[language]));
    // Anything but a terminal may be a log: a file, a pipe, or a service that someone set up by hand.
    // A code that soon expires may go there, since a container has no other way to show it.
    else console.error(secret && (expires || process.stderr.isTTY) ? secret[language] : mask(text[language]));
  };
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'unhandled rejection'));
  process.on('uncaughtException', (error) => {
    log.fatal({ err: error }, 'crashed');
    announce(t(`Nodgate crashed: ${error.message}`, `Nodgate 崩溃了：${error.message}`));
    process.exit(1);
  });

  const gateway = await startGateway(base, FEATURES, { env: process.env, announce });
  log.info({ home }, 'started');
  const inTerminal = async (): Promise<unknown> => {
    const { openTerminalChat } = await import('./terminal.ts');
    return openTerminalChat(home, languageIn(config()));
  };
  try {
    await Promise.race([stopSignal, ...(opensChat(config()) ? [inTerminal()] : [])]);
  } finally {
    await gateway.stop();
    log.info('stopped');
  }
  return 0;
}
