// The steps of erasing a session. Each reads only rows that a later step deletes, so all can be run again after a kill.
import { join } from 'node:path';
import type { Session } from '../../agent/sessions/session.ts';
import { STATE_WITH_MESSAGES } from '../../channels/list.ts';
import { eraseCheckpoints } from '../../checkpoints/prune.ts';
import { stripLogsSince } from '../../system/log.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { removeScratch } from '../pruning/files.ts';
import { removeChatFiles } from './chat-files.ts';
import { removeCopies } from './copies.ts';
import { eraseMessages } from './messages.ts';
import { eraseRows } from './rows.ts';

/** Its first message arrived a little before its first turn. */
const BEFORE_FIRST_TURN_MS = 60_000;

/** `family` is the session and its children, by id. */
export async function erase(
  core: Core,
  features: Feature[],
  session: Session,
  family: number[],
): Promise<{ isFolderKept: boolean }> {
  const { home, db, checkpoints, turns, jobs, search } = core;
  const since = (turns.firstStartedAt(session.id) ?? session.activeAt) - BEFORE_FIRST_TURN_MS;

  db.transaction(() => {
    for (const feature of features) feature.onForget?.(session);
  });
  await eraseMessages(core, session);
  await removeChatFiles(core, session, since);
  await eraseCheckpoints(checkpoints, session);
  await eraseRows(db, family);
  await search.index.rewrite(session.permissions ? 'run_words' : 'session_words', yieldIfDue);
  jobs.removeUnusedLogs();
  for (const { channel, keys } of STATE_WITH_MESSAGES)
    db.run('DELETE FROM channel_state WHERE channel = ? AND key GLOB ?', channel, keys);
  stripLogsSince(join(home, 'logs'), since);
  await removeCopies(core, session);
  const isFolderKept = await removeScratch(session.folder);
  await db.scrub();
  await checkpoints.contents.scrub();
  return { isFolderKept };
}
