// The SDK's own stdio transport leaves its child running when the gateway is killed, and that child's children always.
import { mkdirSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import { size } from '../../i18n/format.ts';
import { expandHome, isFolder } from '../../system/paths.ts';
import { type ProcessResult, runProcess } from '../../system/process.ts';
import { terminalText } from '../../tools/shell/terminal-text.ts';

const KEEP_BYTES = 16_384;
const LONGEST_MESSAGE = 10 * 1024 * 1024;
const NOT_FOUND = 127;

export interface Surroundings {
  /** Free of the gateway's secrets. */
  env(): NodeJS.ProcessEnv;
  /** Not the workspace, where the agent could plant what `npx` or `python -m` would pick up. */
  folder: string;
}

function endingOf({ status }: ProcessResult): string {
  if (status === NOT_FOUND) return 'Its program was not found. "command" is one program, and the rest goes in "args".';
  return status === undefined ? 'It was killed.' : `It exited with code ${status}.`;
}

export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why it is over. */
  ending: string | undefined;
  readonly #stop = new AbortController();
  readonly #incoming = new ReadBuffer({ maxBufferSize: LONGEST_MESSAGE });
  #stderr = Buffer.alloc(0);
  #stdin: Writable | undefined;

  constructor(
    private readonly config: McpServerConfig,
    private readonly around: Surroundings,
  ) {}

  /** The end of its standard error. */
  get printed(): string {
    return terminalText(this.#stderr).trim();
  }

  async start(): Promise<void> {
    const { command = '', args, env, cwd: given } = this.config;
    if (!given) mkdirSync(this.around.folder, { recursive: true, mode: 0o700 });
    const cwd = given ? expandHome(given) : this.around.folder;
    if (!isFolder(cwd)) throw new Error('Its "cwd" is not a folder.');
    await new Promise<void>((resolve, reject) => {
      const ended = runProcess(
        [command, ...args].map((word) => expandHome(word)),
        {
          cwd,
          env: { ...this.around.env(), ...env },
          signal: this.#stop.signal,
          onOutput: (chunk) => {
            this.#stderr = Buffer.concat([this.#stderr, chunk]).subarray(-KEEP_BYTES);
          },
          interact: (stdin, stdout) => {
            this.#stdin = stdin;
            stdout.on('data', (chunk) => this.#read(chunk));
            resolve();
          },
        },
      );
      ended.then((ending) => this.#end(endingOf(ending)), reject);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#stdin?.end();
    this.#stop.abort();
  }

  #end(why: string): void {
    if (this.ending) return;
    this.ending = why;
    this.#stop.abort();
    this.onclose?.();
  }

  #read(chunk: Buffer): void {
    if (this.ending) return;
    try {
      this.#incoming.append(chunk);
    } catch {
      this.#end(`It sent a message of more than ${size(LONGEST_MESSAGE)}.`);
    }
    for (;;) {
      try {
        const message = this.#incoming.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Many servers print a banner or a log line among their messages.
      }
    }
  }
}
