// A network namespace on Linux: a loopback interface of its own, and no way out. Programs can be started in it, and the
// gateway can open sockets in it.
import { type ChildProcess, spawn } from 'node:child_process';
import { Server, Socket } from 'node:net';
import { clipped } from '../i18n/format.ts';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { findProgram, ownProgram } from '../system/programs.ts';
import type { HolderReply, HolderRequest } from './holder-protocol.ts';

const NO_NSENTER = t(
  'nsenter is not installed. Install it (sudo apt install util-linux).',
  '未安装 nsenter，请先安装（sudo apt install util-linux）。',
);
const ENDED = 'The network namespace has ended.';

interface Answer extends HolderReply {
  handle: unknown;
}

function entering(nsenter: string, pid: number): string[] {
  return [nsenter, '--target', String(pid), '--user', '--net', '--preserve-credentials', '--'];
}

export class Namespace {
  /** The holder's process, whose entry in /proc shows the namespace. */
  pid = 0;
  isAlive = true;
  readonly #waiting = new Map<number, { resolve(answer: Answer): void; reject(error: Error): void }>();
  #lastId = 0;

  private constructor(
    private readonly holder: ChildProcess,
    private readonly nsenter: string,
  ) {
    let said = '';
    holder.stderr?.setEncoding('utf8').on('data', (text: string) => {
      said = clipped(said + text, 200);
    });
    holder.on('message', (reply: HolderReply, handle) => {
      const waiting = this.#waiting.get(reply.id);
      this.#waiting.delete(reply.id);
      if (reply.error === undefined) waiting?.resolve({ ...reply, handle });
      else waiting?.reject(new Error(reply.error));
    });
    const gone = (): void => {
      this.isAlive = false;
      for (const { reject } of this.#waiting.values()) reject(new Error(said.trim() || ENDED));
    };
    holder.on('error', gone).on('close', gone);
  }

  /** Makes a new one, or opens the one that the process `within` is in. */
  static async start(env: NodeJS.ProcessEnv, within?: number): Promise<Namespace> {
    const nsenter = findProgram(['nsenter'], env);
    if (!nsenter) throw new Problem(NO_NSENTER);
    const making = [
      ...['bwrap', '--unshare-user', '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/'],
      // Only in its own namespace, where it stands in for this machine's low ports too.
      ...['--cap-drop', 'ALL', '--cap-add', 'CAP_NET_BIND_SERVICE', '--'],
    ];
    const [program = '', ...args] = within === undefined ? making : entering(nsenter, within);
    const holder = spawn(program, [...args, ...ownProgram('network-holder')], {
      cwd: '/',
      env: { PATH: env.PATH },
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    const namespace = new Namespace(holder, nsenter);
    namespace.pid = (await namespace.#answerTo(0)).pid ?? 0;
    return namespace;
  }

  /** The words that start a program in it. If the id now names an ordinary process, they fail: nobody may enter their own user namespace. */
  get enter(): string[] {
    return entering(this.nsenter, this.pid);
  }

  async listen(host: string, port: number): Promise<Server> {
    const { handle } = await this.#ask({ action: 'listen', host, port });
    if (!(handle instanceof Server)) throw new Error('No server came back.');
    return handle;
  }

  async connect(host: string, port: number): Promise<Socket> {
    const { handle } = await this.#ask({ action: 'connect', host, port });
    if (!(handle instanceof Socket)) throw new Error('No socket came back.');
    return handle;
  }

  close(): void {
    this.isAlive = false;
    this.holder.kill('SIGKILL');
  }

  #ask(request: Omit<HolderRequest, 'id'>): Promise<Answer> {
    if (!this.isAlive) return Promise.reject(new Error(ENDED));
    const id = ++this.#lastId;
    this.holder.send({ ...request, id }, () => {});
    return this.#answerTo(id);
  }

  #answerTo(id: number): Promise<Answer> {
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }
}
