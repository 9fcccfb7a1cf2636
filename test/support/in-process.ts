// The real core and features in the test's own process, between a fake Telegram and a scripted model.

import dns from 'node:dns';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { onTestFailed, onTestFinished, vi } from 'vitest';
import { languageIn } from '../../src/cli/output.ts';
import { FEATURES } from '../../src/features/list.ts';
import { openBase } from '../../src/gateway/base.ts';
import { startGateway } from '../../src/gateway/gateway.ts';
import { logPath } from '../../src/system/log.ts';
import { fakeLookup } from '../fakes/dns.mjs';
import { World } from './gateway.ts';

let isRunning = false;

/** The gateway and its libraries read some variables from the process itself, such as HOME and the proxy. */
function replaceEnvironment(env) {
  const previous = { ...process.env };
  for (const name of Object.keys(previous)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
  return previous;
}

/**
 * A `World` whose gateway needs no child process. Only one can run at a time. It can be stopped and restarted with
 * SIGTERM. For `kill -9`, the command line or `NODE_OPTIONS`, use `World` in a file named `*.e2e.test.ts`.
 */
class SourceWorld extends World {
  /** Set it before `start` to run with fewer. */
  features = FEATURES;
  #printed = '';
  #logStart = 0;
  #stop;

  /** What the latest gateway has logged, and what it would have printed. */
  get log() {
    return this.#logFile().slice(this.#logStart) + this.#printed;
  }

  fakeDns() {
    const print = (line) => {
      this.#printed += `${line}\n`;
    };
    const spy = vi.spyOn(dns.promises, 'lookup').mockImplementation(fakeLookup(print));
    onTestFinished(() => spy.mockRestore());
  }

  async start() {
    if (isRunning) throw new Error('Only one gateway can run in a process. Stop the other one first.');
    if (this.env.NODE_OPTIONS) throw new Error('NODE_OPTIONS needs a real process. Use World.');
    [this.#printed, this.#logStart] = ['', this.#logFile().length];
    const testEnvironment = replaceEnvironment(this.env);
    isRunning = true;
    let base;
    let gateway;
    this.#stop = async () => {
      this.#stop = undefined;
      try {
        await (gateway ? gateway.stop() : base?.close());
        // Lets `fetch` see that its idle connections were closed. The next console gets the same port.
        await setTimeout(1);
        await setImmediate();
      } finally {
        replaceEnvironment(testEnvironment);
        isRunning = false;
      }
    };
    // Read now, because the home is removed before a failure is reported.
    let lastLines = '';
    onTestFailed(() => lastLines && console.error(`The gateway logged:\n${lastLines}`));
    onTestFinished(() => {
      if (this.#stop) lastLines = this.log.slice(-3000);
      return this.#stop?.();
    });

    const env = { ...process.env };
    base = openBase(env, () => false);
    // As `nodgate start` prints it when its output is not a terminal.
    const announce = (text, secret, { expires = false } = {}) => {
      const language = languageIn(base.config());
      this.#printed += `${secret && expires ? secret[language] : base.mask(text[language])}\n`;
    };
    gateway = await startGateway(base, this.features, { env, announce });
  }

  async kill(signal) {
    if (signal !== 'SIGTERM') throw new Error('Only SIGTERM can be simulated. To kill a gateway, use World.');
    await this.#stop();
  }

  #logFile() {
    return this.read(logPath(join(this.home, 'logs'))) ?? '';
  }
}

/** `.ci/installed` sets NODGATE_BIN, so that the same journeys also test the installed package as a real process. */
export const InProcessWorld = process.env.NODGATE_BIN ? World : SourceWorld;
