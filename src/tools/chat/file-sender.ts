// Sends files to a chat, and remembers which, so that none goes twice unchanged.
import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readFileSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import type { Address } from '../../channels/contract.ts';
import { oversize, size } from '../../i18n/format.ts';
import { code, plainText } from '../../i18n/markdown.ts';
import type { Mask } from '../../i18n/mask.ts';
import { Problem, textOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { Outbox } from '../../outbox/outbox.ts';
import type { Database } from '../../store/database.ts';
import { detectEncoding } from '../../system/encoding.ts';
import { realPath, tildePath } from '../../system/paths.ts';
import { possibleTexts } from '../../system/possible-texts.ts';

/** No chat app takes more from a bot. */
export const MAX_BYTES = 50 * 1024 * 1024;
const MAX_FILES_A_TURN = 10;
const MAX_DEPTH = 4;
/** A file with no NUL in this many bytes at its start is taken for text. */
const SAMPLE_BYTES = 8192;
/** How much of every file is searched for secrets. Searching all of a video would hold the event loop for seconds. */
const ALWAYS_SEARCHED_BYTES = 1024 * 1024;
/** Marks the stamp of a file that was skipped, so that it is not offered again either. */
const NOT_SENT = 'not sent ';

export interface Sendable {
  path: string;
  data: Buffer;
  stamp: string;
}

export function stampOf(stats: Stats): string {
  return `${stats.size}:${stats.mtimeMs}`;
}

export function assertSendable(path: string, stats: Stats): void {
  const name = basename(path);
  if (!stats.isFile())
    throw new Problem(
      t(`${name} is not a file. Pack a folder into an archive first.`, `${name} 不是文件。文件夹请先打包。`),
    );
  if (stats.size === 0) throw new Problem(t(`${name} is empty.`, `${name} 是空文件。`));
  if (stats.size > MAX_BYTES) {
    const [is, most] = [oversize(stats.size), size(MAX_BYTES)];
    throw new Problem(t(`${name} is ${is}; at most ${most} can be sent.`, `${name} 有 ${is}，最多只能发送 ${most}。`));
  }
}

/** Reads a real path without following a link put there since, and without waiting on a pipe. */
export function readSendable(path: string): Sendable {
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    assertSendable(path, stats);
    return { path, data: readFileSync(file), stamp: stampOf(stats) };
  } finally {
    closeSync(file);
  }
}

/** Regular files only: a link in `output/` must not carry a file from elsewhere past the gate. */
export function filesIn(folder: string, depth = 0): { path: string; stamp: string }[] {
  try {
    if (depth > MAX_DEPTH || !lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
    return readdirSync(folder)
      .filter((name) => !name.startsWith('.'))
      .flatMap((name) => {
        const path = join(folder, name);
        const stats = lstatSync(path);
        return stats.isFile() ? [{ path, stamp: stampOf(stats) }] : filesIn(path, depth + 1);
      });
  } catch {
    return [];
  }
}

function heldBack(name: string): Problem {
  return new Problem(
    t(`${name} holds a secret. Ask for it if you want it here.`, `${name} 含有密钥。确实需要的话，请让助手发送。`),
  );
}

/** The start of any file in each encoding that it may have, and all of a text file in its own. */
function textsToSearch(data: Buffer): string[] {
  const start = possibleTexts(data.subarray(0, ALWAYS_SEARCHED_BYTES));
  if (data.length <= ALWAYS_SEARCHED_BYTES) return start;
  const charset = data.subarray(0, SAMPLE_BYTES).includes(0) ? detectEncoding(data)?.charset : 'UTF-8';
  return charset ? [...start, new TextDecoder(charset).decode(data)] : start;
}

export class FileSender {
  constructor(
    private readonly db: Database,
    private readonly outbox: Outbox,
    private readonly secrets: { has(path: string): boolean; mask: Mask },
  ) {}

  /** Whether it is a secret file, or holds a key or a value from a secret file. */
  holdsSecret({ path, data }: Sendable): boolean {
    return this.secrets.has(path) || textsToSearch(data).some((text) => this.secrets.mask(text) !== text);
  }

  send(sessionId: number, address: Address, file: Sendable): void {
    this.outbox.sendFile(address, { name: basename(file.path), data: file.data }, { sessionId });
    this.remember(sessionId, file);
  }

  /** Sends what is new or changed in the session's `output/`. */
  sendNewOutput(session: { id: number; folder: string }, address: Address): void {
    const output = join(realPath(session.folder, '/'), 'output');
    const fresh = filesIn(output).filter(
      ({ path, stamp }) =>
        !this.db.get(
          'SELECT 1 FROM sent_files WHERE session_id = ? AND path = ? AND stamp IN (?, ?)',
          ...[session.id, path, stamp, NOT_SENT + stamp],
        ),
    );
    for (const file of fresh) this.remember(session.id, { ...file, stamp: NOT_SENT + file.stamp });
    let [left, bytes] = [fresh.length, 0];
    for (const { path } of fresh.slice(0, MAX_FILES_A_TURN)) {
      if (bytes >= MAX_BYTES) break;
      left--;
      let file: Sendable;
      try {
        file = readSendable(path);
        if (this.holdsSecret(file)) throw heldBack(basename(path));
      } catch (error) {
        const why = plainText(textOf(error));
        this.outbox.send(address, { text: t(`Not sent: ${why.en}`, `未发送：${why.zh}`), tone: 'quiet' });
        continue;
      }
      bytes += file.data.length;
      this.send(session.id, address, file);
    }
    const where = code(tildePath(output));
    if (left > 0)
      this.outbox.send(address, {
        text: t(`${left} more in ${where}.`, `另有 ${left} 个文件在 ${where}。`),
        tone: 'quiet',
      });
  }

  /** The paths of the files that are in a session's `output/` now. */
  outputOf({ folder }: { folder: string }): string[] {
    return filesIn(join(realPath(folder, '/'), 'output')).map(({ path }) => path);
  }

  /** The files that went to the chat, with their stamps at the time. */
  sentIn(sessionId: number): Omit<Sendable, 'data'>[] {
    const sql = 'SELECT path, stamp FROM sent_files WHERE session_id = ? AND instr(stamp, ?) != 1';
    return this.db.all(sql, sessionId, NOT_SENT);
  }

  remember(sessionId: number, { path, stamp }: Omit<Sendable, 'data'>): void {
    this.db.run('INSERT OR REPLACE INTO sent_files (session_id, path, stamp) VALUES (?, ?, ?)', sessionId, path, stamp);
  }
}
