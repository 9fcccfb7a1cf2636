// What systemd and launchd have in common.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { homePath } from '../../config/home.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { realPath } from '../../system/paths.ts';

export const RESTART_SECONDS = 10;

export interface Service {
  home: string;
  command: string[];
  /** Holds no secret. */
  env: Record<string, string>;
}

export interface ServiceManager {
  /** Where the definition goes. */
  file: string;
  definition(service: Service): string;
  /** Throws a `Problem` that says what to do instead. */
  assertUsable(): Promise<void>;
  /** Starts it now, and after each boot. */
  start(): Promise<void>;
  /** Resolves when it has ended, and also if it was not running. */
  stop(): Promise<void>;
  remove(deleteFile: () => void): Promise<void>;
  /** Tries to keep it running after logout. Returns what the person still has to know or do. */
  keepAfterLogout(): Promise<Text | undefined>;
  /** The shell command that shows what the process printed. */
  outputCommand(home: string): string;
}

/** A suffix for the service's name, so that each home has its own service. The default home has none. */
export function suffixOf(home: string): string {
  const usual = realPath(homePath({ HOME: process.env.HOME }), '/');
  return home === usual ? '' : `-${createHash('sha256').update(home).digest('hex').slice(0, 8)}`;
}

/** Runs one of the manager's commands, and throws a `Problem` with its error output if it fails. */
export function runManagerCommand([program = '', ...args]: string[], env: NodeJS.ProcessEnv): Promise<void> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd: '/', env, timeout: 60_000 }, (error, _stdout, stderr) => {
      if (!error) return resolve();
      const [line, why] = [[program, ...args].join(' '), stderr.trim() || error.message];
      reject(new Problem(t(`"${line}" failed: ${why}`, `“${line}”执行失败：${why}`)));
    });
  });
}
