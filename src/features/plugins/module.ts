// The gateway's side of `plugin-host.entry.ts`.
// A plugin that throws, exits or hangs affects only its worker or process.

import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { z } from 'zod';
import type { Core } from '../../gateway/core.ts';
import { duration } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import { exchange } from '../../system/process-exchange.ts';
import { ownFile, ownProgram } from '../../system/programs.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import { terminalText } from '../../tools/shell/terminal-text.ts';
import { tailOf } from '../../tools/spill.ts';
import type { Request, RunRequest, WorkerSetup } from './plugin-host.entry.ts';

const LOAD_TIMEOUT_MS = 15_000;
/** Planning a call is synchronous, so the gateway can be blocked for up to this long. */
const EFFECTS_TIMEOUT_MS = 2000;
const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;

const answer = z.object({ value: z.unknown().optional(), error: z.string().optional() });

function parseAnswer(json: unknown): unknown {
  const { value, error } = answer.parse(JSON.parse(String(json)));
  if (error !== undefined) throw new Error(error);
  return value;
}

/** `cutOff` says how its process ended without an answer. */
type Outcome = { value: unknown } | { cutOff: string };

export type Dependencies = Pick<Core, 'env' | 'mask'>;

export class PluginModule {
  /** What it exports as `tools`, without the functions. */
  readonly exported: Promise<unknown>;
  /** Why its worker is gone. */
  fault: string | undefined;
  readonly #worker: Worker;
  readonly #channel = new MessageChannel();
  readonly #answered = new Int32Array(new SharedArrayBuffer(4));

  constructor(
    private readonly file: string,
    private readonly deps: Dependencies,
  ) {
    const workerData: WorkerSetup = { file, port: this.#channel.port2, answered: this.#answered };
    const env = ownersEnvironment(deps.env());
    const options = { workerData, transferList: [workerData.port], env, stdout: true, stderr: true };
    this.#worker = new Worker(ownFile('plugin-host'), options);
    this.#worker.stdout.resume();
    this.#worker.stderr.resume();
    this.exported = new Promise((resolve, reject) => {
      const fail = (why: string): void => {
        clearTimeout(timer);
        reject(this.close(why));
      };
      const timer = setTimeout(fail, LOAD_TIMEOUT_MS, `It did not load within ${duration(LOAD_TIMEOUT_MS).en}.`);
      this.#worker.on('error', (error) => fail(`It crashed: ${messageOf(error)}`));
      this.#worker.on('exit', (status) => fail(`It exited with code ${status}.`));
      this.#worker.once('message', (json) => {
        clearTimeout(timer);
        resolve(json);
      });
    }).then(parseAnswer);
  }

  effects(request: Request): unknown {
    if (this.fault) throw new Error(this.fault);
    const { port1: port } = this.#channel;
    Atomics.store(this.#answered, 0, 0);
    port.postMessage(request);
    Atomics.wait(this.#answered, 0, 0, EFFECTS_TIMEOUT_MS);
    const reply = receiveMessageOnPort(port);
    if (!reply) throw this.close(`Its "effects" gave no answer within ${duration(EFFECTS_TIMEOUT_MS).en}.`);
    return parseAnswer(reply.message);
  }

  /** Runs a call in a new process. That process and its children end on a stop, a timeout or the gateway's death. */
  async run(request: Request, timeoutMs: number, signal: AbortSignal): Promise<Outcome> {
    const env = ownersEnvironment(this.deps.env());
    const run: RunRequest = { ...request, file: this.file, mark: randomUUID() };
    const options = { cwd: dirname(this.file), env, input: JSON.stringify(run), keepBytes: MAX_OUTPUT_BYTES };
    const ended = await exchange(ownProgram('plugin-host'), { ...options, timeoutMs, signal });
    const json = new RegExp(`\n${run.mark}([^\n]*)\n`).exec(ended.output.toString())?.[1];
    if (json) return { value: parseAnswer(json) };
    if (ended.how === 'not-started') throw new Error(`It could not start: ${ended.reason}`);
    const how = {
      stopped: 'was stopped',
      'timed-out': `timed out after ${duration(timeoutMs).en}`,
      killed: 'was killed',
      exited: 'exited without an answer',
    }[ended.how];
    const printed = tailOf(this.deps.mask(terminalText(ended.output)), 1000);
    return { cutOff: `It ${how}.\n${printed}`.trim() };
  }

  close(why: string): Error {
    this.fault ??= why;
    void this.#worker.terminate();
    return new Error(this.fault);
  }
}
