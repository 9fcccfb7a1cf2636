// The gateway's side of `host.ts`. A plugin that throws, exits or spins takes down a worker or a process, no more.
import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { z } from 'zod';
import { duration } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import { exchange } from '../../system/process-exchange.ts';
import { ownFile, ownProgram } from '../../system/programs.ts';
import { terminalText } from '../../tools/shell/terminal-text.ts';
import { tailOf } from '../../tools/spill.ts';
import type { Request, Run, Setup } from './plugin-host.entry.ts';

const LOAD_MS = 15_000;
/** Judging a call is synchronous, so the gateway stands still for this long at worst. */
const EFFECTS_MS = 2000;
const KEEP_BYTES = 4 * 1024 * 1024;

const answer = z.object({ value: z.unknown().optional(), error: z.string().optional() });

function opened(json: unknown): unknown {
  const { value, error } = answer.parse(JSON.parse(String(json)));
  if (error !== undefined) throw new Error(error);
  return value;
}

/** `cutOff` says how its process ended without an answer. */
type Outcome = { value: unknown } | { cutOff: string };

interface Dependencies {
  env(): NodeJS.ProcessEnv;
  mask(text: string): string;
}

export class PluginModule {
  /** What it exports as `tools`, less the functions. */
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
    const workerData: Setup = { file, port: this.#channel.port2, answered: this.#answered };
    const options = { workerData, transferList: [workerData.port], env: deps.env(), stdout: true, stderr: true };
    this.#worker = new Worker(ownFile('plugin-host'), options);
    this.#worker.stdout.resume();
    this.#worker.stderr.resume();
    this.exported = new Promise((resolve, reject) => {
      const fail = (why: string): void => {
        clearTimeout(timer);
        reject(this.close(why));
      };
      const timer = setTimeout(fail, LOAD_MS, `It did not load within ${duration(LOAD_MS).en}.`);
      this.#worker.on('error', (error) => fail(`It crashed: ${messageOf(error)}`));
      this.#worker.on('exit', (status) => fail(`It exited with code ${status}.`));
      this.#worker.once('message', (json) => {
        clearTimeout(timer);
        resolve(json);
      });
    }).then(opened);
  }

  effects(request: Request): unknown {
    if (this.fault) throw new Error(this.fault);
    const { port1: port } = this.#channel;
    Atomics.store(this.#answered, 0, 0);
    port.postMessage(request);
    Atomics.wait(this.#answered, 0, 0, EFFECTS_MS);
    const reply = receiveMessageOnPort(port);
    if (!reply) throw this.close(`Its "effects" gave no answer within ${duration(EFFECTS_MS).en}.`);
    return opened(reply.message);
  }

  /** In a new process, which ends with its children on a stop, a timeout or the gateway's death. */
  async run(request: Request, timeoutMs: number, signal: AbortSignal): Promise<Outcome> {
    const { env, mask } = this.deps;
    const run: Run = { ...request, file: this.file, mark: randomUUID() };
    const options = { cwd: dirname(this.file), env: env(), input: JSON.stringify(run), keepBytes: KEEP_BYTES };
    const ended = await exchange(ownProgram('plugin-host'), { ...options, timeoutMs, signal });
    const json = new RegExp(`\n${run.mark}([^\n]*)\n`).exec(ended.output.toString())?.[1];
    if (json) return { value: opened(json) };
    if (ended.how === 'not-started') throw new Error(`It could not start: ${ended.reason}`);
    const how = {
      stopped: 'was stopped',
      'timed-out': `timed out after ${duration(timeoutMs).en}`,
      killed: 'was killed',
      exited: 'exited without an answer',
    }[ended.how];
    const printed = tailOf(mask(terminalText(ended.output)), 1000);
    return { cutOff: `It ${how}.\n${printed}`.trim() };
  }

  close(why: string): Error {
    this.fault ??= why;
    void this.#worker.terminate();
    return new Error(this.fault);
  }
}
