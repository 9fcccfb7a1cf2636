import { chmodSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { messageOf, Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { errorCode, expandHome } from '../system/paths.ts';

export function homePath(env: NodeJS.ProcessEnv): string {
  return resolve(expandHome(env.NODGATE_HOME?.trim() || '~/.nodgate', env.HOME || homedir()));
}

/** Makes the gateway's home, closes it to other users, and returns its real path. */
export function openHome(env: NodeJS.ProcessEnv): string {
  const home = homePath(env);
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const { mode, uid } = statSync(home);
    // A mounted volume may belong to someone else, and then its mode is theirs to set.
    if (mode & 0o077 && uid === process.getuid?.()) chmodSync(home, 0o700);
    return realpathSync.native(home);
  } catch (error) {
    const reason = errorCode(error) ?? messageOf(error);
    throw new Problem(
      t(
        `${home} cannot be used as Nodgate's folder (${reason}). Set NODGATE_HOME to a folder that you can write to.`,
        `无法把 ${home} 用作 Nodgate 的目录（${reason}）。请把 NODGATE_HOME 设为一个可写的目录。`,
      ),
      { cause: error },
    );
  }
}
