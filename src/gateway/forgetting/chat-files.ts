// The console and the terminal keep copies of files in the home. This removes those of one session.
import { readdir, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Session } from '../../agent/sessions/session.ts';
import { downloadsPath } from '../../channels/terminal/protocol.ts';
import { consoleFilesPath } from '../../channels/web/paths.ts';
import type { Core } from '../core.ts';

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

/** Call it once the session's messages are erased, and before its other rows are. */
export async function removeChatFiles(
  { home, db }: Pick<Core, 'home' | 'db'>,
  session: Session,
  since: number,
): Promise<void> {
  // An upload is not tied to a session, and is needed only until it is in the session's folder.
  const stored = await namesIn(consoleFilesPath(home));
  const needed = db.all<{ text: string }>(
    `SELECT receipt AS text FROM outbox WHERE substr(address, 1, 7) = '["web",' AND receipt ->> 'messageId' GLOB 'kept.*'
     UNION ALL SELECT event FROM inbox INDEXED BY inbox_waiting WHERE event IS NOT NULL`,
  );
  for (const digest of stored.filter((each) => !needed.some(({ text }) => text.includes(each))))
    await rm(join(consoleFilesPath(home), digest), { force: true });

  const sent = db.all<{ path: string }>('SELECT path FROM sent_files WHERE session_id = ?', session.id);
  const isOwn = (name: string): boolean =>
    name.endsWith(`-${session.code}.md`) || sent.some(({ path }) => basename(path) === name);
  for (const folder of (await namesIn(downloadsPath(home))).map((name) => join(downloadsPath(home), name))) {
    for (const path of (await namesIn(folder)).filter(isOwn).map((name) => join(folder, name)))
      if ((await stat(path)).mtimeMs >= since) await rm(path, { force: true });
  }
}
