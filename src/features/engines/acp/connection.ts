// One running agent. It dies with the gateway, as every child does.
import { homedir } from 'node:os';
import { clipped } from '../../../i18n/format.ts';
import { t } from '../../../i18n/text.ts';
import { VERSION } from '../../../system/package.ts';
import { runProcess } from '../../../system/process.ts';
import { terminalText } from '../../../tools/shell/terminal-text.ts';
import { initialized, type ListedSession, listed } from './protocol.ts';
import { AgentFault, Rpc } from './rpc.ts';

const MAX_STDERR_BYTES = 4000;
const ANSWER_WITHIN_SECONDS = 90;
const NOT_FOUND = 127;

export interface Program {
  argv: string[];
  env: NodeJS.ProcessEnv;
}

export interface Abilities {
  images: boolean;
  httpMcp: boolean;
  /** It takes a message while it works. */
  steering: boolean;
  load: boolean;
  resume: boolean;
  fork: boolean;
  list: boolean;
}

function abilitiesIn(answer: unknown): Abilities {
  const { protocolVersion, agentCapabilities: has, _meta } = initialized.parse(answer);
  if (protocolVersion !== 1)
    throw new AgentFault(
      t(
        `It speaks version ${protocolVersion} of the protocol, and Nodgate version 1.`,
        `它使用第 ${protocolVersion} 版协议，而 Nodgate 使用第 1 版。`,
      ),
    );
  const { resume, fork, list } = has.sessionCapabilities;
  return {
    images: has.promptCapabilities.image === true,
    httpMcp: has.mcpCapabilities.http === true,
    steering: Object(_meta.steering).supported === true,
    ...{ load: has.loadSession, resume: !!resume, fork: !!fork, list: !!list },
  };
}

function exitError(status: number | undefined, stderr: Buffer): Error {
  const how =
    status === NOT_FOUND
      ? t('Its program was not found.', '找不到它的程序。')
      : status === undefined
        ? t('It was ended.', '它的进程已被终止。')
        : t(`It exited with code ${status}.`, `它已退出，退出码为 ${status}。`);
  const lines = terminalText(stderr).trim().split('\n');
  const said = lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1) ?? '';
  return new AgentFault(how, clipped(said.trim(), 300));
}

export class Connection {
  abilities: Abilities = {
    images: false,
    httpMcp: false,
    steering: false,
    load: false,
    resume: false,
    fork: false,
    list: false,
  };
  isOpen = true;

  private constructor(
    readonly rpc: Rpc,
    private readonly stop: AbortController,
    /** Resolves when the agent and its children are gone. */
    readonly ended: Promise<Error>,
  ) {
    void ended.then((error) => {
      this.isOpen = false;
      rpc.fail(error);
    });
  }

  /** `signal` ends it at any time, also later. */
  static async start({ argv, env }: Program, signal: AbortSignal): Promise<Connection> {
    signal.throwIfAborted();
    const stop = new AbortController();
    let stderr = Buffer.alloc(0);
    const connection = await new Promise<Connection>((resolve, reject) => {
      const ended: Promise<Error> = runProcess(argv, {
        // Not the project, from which a launcher such as npx would load files.
        cwd: homedir(),
        env,
        signal: AbortSignal.any([signal, stop.signal]),
        onOutput: (chunk) => {
          stderr = Buffer.concat([stderr, chunk]).subarray(-MAX_STDERR_BYTES);
        },
        interact: (stdin, stdout) => resolve(new Connection(new Rpc(stdin, stdout), stop, ended)),
      }).then(
        ({ status }) => exitError(status, stderr),
        (error: Error) => error,
      );
      void ended.then(reject);
    });
    try {
      const clientCapabilities = {
        fs: { readTextFile: false, writeTextFile: false },
        terminal: false,
        elicitation: { form: {} },
      };
      const clientInfo = { name: 'nodgate', version: VERSION };
      connection.abilities = abilitiesIn(
        await connection.ask('initialize', { protocolVersion: 1, clientCapabilities, clientInfo }),
      );
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  /** A request that an agent should answer soon. One that does not is ended. */
  async ask(method: string, params: object): Promise<unknown> {
    const timer = setTimeout(() => {
      const text = t(
        `It did not answer ${method} within ${ANSWER_WITHIN_SECONDS} seconds.`,
        `它在 ${ANSWER_WITHIN_SECONDS} 秒内没有回应 ${method}。`,
      );
      this.rpc.fail(new AgentFault(text));
      void this.close();
    }, ANSWER_WITHIN_SECONDS * 1000);
    try {
      return await this.rpc.request(method, params);
    } finally {
      clearTimeout(timer);
    }
  }

  /** The latest first. */
  async sessions(): Promise<ListedSession[]> {
    const { sessions } = listed.parse(await this.ask('session/list', {}));
    return sessions.toSorted((a, b) => (b.updatedAt ?? '').localeCompare(a.updatedAt ?? ''));
  }

  async close(): Promise<void> {
    this.isOpen = false;
    this.stop.abort();
    await this.ended;
  }
}
