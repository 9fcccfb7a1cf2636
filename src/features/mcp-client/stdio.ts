// Runs a local server over stdio.
// The SDK's own transport leaves the server running when the gateway is killed, and never ends the server's children.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import type { Core } from '../../gateway/core.ts';
import { size } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { expandHome, isFolder } from '../../system/paths.ts';
import { type ProcessResult, runProcess } from '../../system/process.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import { terminalText } from '../../tools/shell/terminal-text.ts';

const MAX_STDERR_BYTES = 16_384;
const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;
const NOT_FOUND = 127;

function exitReasonOf({ status }: ProcessResult): Text {
  if (status === undefined) return t('It was killed.', '它被终止了。');
  if (status !== NOT_FOUND) return t(`It exited with code ${status}.`, `它退出了，退出码为 ${status}。`);
  return t(
    'Its program was not found. "command" is one program, and the rest goes in "args".',
    '找不到它的程序。"command" 只写程序名，其余内容写在 "args" 里。',
  );
}

export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the process ended. */
  endReason: Text | undefined;
  readonly #stop = new AbortController();
  readonly #incoming = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
  #stderr = Buffer.alloc(0);
  #stdin: Writable | undefined;

  constructor(
    private readonly config: McpServerConfig,
    private readonly deps: Pick<Core, 'home' | 'env'>,
  ) {}

  /** The end of its standard error. */
  get stderrTail(): string {
    return terminalText(this.#stderr).trim();
  }

  async start(): Promise<void> {
    const { command = '', args, env, cwd: given } = this.config;
    // The default is not the workspace, where the agent could plant files that `npx` or `python -m` would load.
    const defaultFolder = join(this.deps.home, 'mcp', this.config.id);
    if (!given) mkdirSync(defaultFolder, { recursive: true, mode: 0o700 });
    const cwd = given ? expandHome(given) : defaultFolder;
    if (!isFolder(cwd)) throw new Problem(t('Its "cwd" is not a folder.', '它的 "cwd" 不是文件夹。'));
    await new Promise<void>((resolve, reject) => {
      const ended = runProcess(
        [command, ...args].map((word) => expandHome(word)),
        {
          cwd,
          env: { ...ownersEnvironment(this.deps.env()), ...env },
          signal: this.#stop.signal,
          onOutput: (chunk) => {
            this.#stderr = Buffer.concat([this.#stderr, chunk]).subarray(-MAX_STDERR_BYTES);
          },
          interact: (stdin, stdout) => {
            this.#stdin = stdin;
            stdout.on('data', (chunk) => this.#read(chunk));
            resolve();
          },
        },
      );
      ended.then((result) => this.#end(exitReasonOf(result)), reject);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#stdin?.end();
    this.#stop.abort();
  }

  #end(why: Text): void {
    if (this.endReason) return;
    this.endReason = why;
    this.#stop.abort();
    this.onclose?.();
  }

  #read(chunk: Buffer): void {
    if (this.endReason) return;
    try {
      this.#incoming.append(chunk);
    } catch {
      const limit = size(MAX_MESSAGE_BYTES);
      this.#end(t(`It sent a message of more than ${limit}.`, `它发来的消息超过了 ${limit}。`));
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
