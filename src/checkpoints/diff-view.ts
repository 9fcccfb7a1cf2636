// `/diff`: each file of a task by name, with as much of its change as suits a phone. Never a secret file's content.
import { basename } from 'node:path';
import { isSecretContent } from '../approval/secrets/detect.ts';
import { clipped } from '../i18n/format.ts';
import { code, fenced } from '../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import { type Action, inRows, type Outgoing } from '../outbox/message.ts';
import { shownPath } from '../system/raw-paths.ts';
import { yieldIfDue } from '../system/time-slicer.ts';
import { diffOf } from '../tools/files/diff.ts';
import { capture } from './capture.ts';
import type { RecordedChange } from './change-log.ts';
import type { Contents } from './contents.ts';
import { type FileState, isFileChange } from './state.ts';
import { contentOf, textIn } from './texts.ts';
import { lineCounts, type NamedTask, nameIn, titleOf, totalsOf, undoButton } from './views.ts';

/** For the diffs of one message, and for that of one file among several. */
const ROOM = { characters: 2500, linesPerFile: 40, lineLength: 200 };
const MAX_BUTTONS = 6;
/** A longer list goes without buttons, so that it can be sent as a file. */
const MAX_FILES_WITH_BUTTONS = 100;
const SECRET = t('secret, so not shown', '含机密，不显示内容');

export interface DiffSources {
  contents: Contents;
  /** Whether the file is secret now, or a rule keeps it from being read. */
  isWithheld(path: string): boolean;
  mask(text: string): string;
}

interface ChangedFile {
  /** Its number among the task's files, from 1. */
  number: number;
  path: string;
  changes: RecordedChange[];
  added: number;
  removed: number;
}

export function changedFiles(changes: RecordedChange[]): ChangedFile[] {
  const files = new Map<string, ChangedFile>();
  for (const change of changes.filter(isFileChange)) {
    const file = files.get(change.path) ?? { number: 0, path: change.path, changes: [], added: 0, removed: 0 };
    file.changes.push(change);
    file.added += change.added;
    file.removed += change.removed;
    files.set(change.path, file);
  }
  const sorted = [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  return sorted.map((file, index) => ({ ...file, number: index + 1 }));
}

function sidesOf({ changes }: ChangedFile): (FileState | undefined)[] {
  return changes.flatMap(({ before, after }) => [before, after]);
}

/** A copy of a secret file is secret under any name. */
async function secretFiles(files: ChangedFile[], { contents, isWithheld }: DiffSources): Promise<Set<ChangedFile>> {
  const versionsOf = (file: ChangedFile): string[] =>
    sidesOf(file).flatMap((state) => (state?.kind === 'file' ? state.version : []));
  const secret = new Set<string>();
  for (const file of files) {
    const holdsSecret = (version: string): boolean =>
      isSecretContent(file.path, contents.get(version) ?? Buffer.alloc(0));
    if (isWithheld(file.path) || versionsOf(file).some(holdsSecret))
      for (const version of versionsOf(file)) secret.add(version);
    await yieldIfDue();
  }
  return new Set(files.filter((file) => versionsOf(file).some((version) => secret.has(version))));
}

function remarkOn({ changes }: ChangedFile): Text | false {
  const [before, after] = [changes[0]?.before, changes.at(-1)?.after];
  if (after?.kind === 'link')
    return t(`link to ${code(shownPath(after.target))}`, `链接，指向 ${code(shownPath(after.target))}`);
  if (!before || !after) return before ? t('deleted', '已删除') : t('new', '新建');
  const isOnlyMode = before.kind === 'file' && after.kind === 'file' && before.version === after.version;
  return isOnlyMode && t('permissions changed', '权限有变');
}

/** The diff, or why there is none. */
async function bodyOf({ path, changes }: ChangedFile, { contents, mask }: DiffSources): Promise<string | Text> {
  const parts: string[] = [];
  for (const { before, after } of changes) {
    // A write from before there were checkpoints has only its old content stored.
    if (after?.kind === 'file' && !contents.has(after.version)) capture(path, contents);
    const sides: (string | undefined)[] = [];
    for (const state of [before, after]) {
      const content = contentOf(state, contents);
      if (!content) return t('content not held', '未保存内容');
      sides.push(textIn(content));
      await yieldIfDue();
    }
    const [old, next] = sides;
    if (old === undefined || next === undefined) return t('binary', '二进制文件');
    parts.push(mask((await diffOf(old, next, mask)).text));
  }
  return parts.filter(Boolean).join('\n');
}

function remarksOn(file: ChangedFile, body: string | Text | undefined): Text | false {
  const counts = lineCounts(file);
  const isUnsure = file.changes.some(({ source }) => source === 'unsure');
  const remarks = [
    remarkOn(file),
    !!counts && verbatim(counts),
    typeof body === 'object' && body,
    isUnsure && t('may be your own work', '可能是你自己改的'),
  ];
  return remarks.some(Boolean) && joined(remarks, ' · ');
}

/** The whole diffs of some of a task's files. `all` is every one of them. */
export async function wholeDiffs(
  files: ChangedFile[],
  all: ChangedFile[],
  sources: DiffSources,
): Promise<{ path: string; remarks: Text | false; diff: string }[]> {
  const secret = await secretFiles(all, sources);
  const diffs = [];
  for (const file of files) {
    await yieldIfDue();
    const body = secret.has(file) ? SECRET : await bodyOf(file, sources);
    diffs.push({ path: file.path, remarks: remarksOn(file, body), diff: typeof body === 'string' ? body : '' });
  }
  return diffs;
}

function excerptOf(diff: string, room: number): string {
  const lines: string[] = [];
  let length = 0;
  for (const line of diff.split('\n', ROOM.linesPerFile).map((each) => clipped(each, ROOM.lineLength))) {
    length += line.length + 1;
    if (length > room) break;
    lines.push(line);
  }
  return lines.join('\n');
}

/** With `only`, the whole change of the file with that number. */
export async function diffView(
  task: NamedTask,
  changes: RecordedChange[],
  sources: DiffSources,
  only?: number,
): Promise<Outgoing> {
  const all = changedFiles(changes);
  const secret = await secretFiles(all, sources);
  const files = only === undefined ? all : all.filter(({ number }) => number === only);
  const entries = new Map<ChangedFile, Text>();
  const shortened: ChangedFile[] = [];
  let room = ROOM.characters;
  // The smallest changes get the room first, so that a lock file does not take it all.
  for (const file of files.toSorted((a, b) => a.added + a.removed - b.added - b.removed)) {
    await yieldIfDue();
    const body = secret.has(file) ? SECRET : room > 0 ? await bodyOf(file, sources) : undefined;
    const diff = typeof body === 'string' ? body : '';
    const shown = only === undefined ? excerptOf(diff, room) : diff;
    room -= shown.length || diff.length;
    const isCut = body === undefined || shown !== diff;
    if (isCut) shortened.push(file);
    const heading = joined([verbatim(code(nameIn(task.project, file.path))), remarksOn(file, body)], ' · ');
    entries.set(file, joined([heading, !!shown && verbatim(fenced(isCut ? `${shown}\n⋯` : shown, 'diff'))]));
  }
  const body = files.map((file) => entries.get(file));
  if (only !== undefined) return { text: joined(body) };

  const heading = joined([verbatim(`**${titleOf(task)}**`), totalsOf(changes)], ' · ');
  const hint =
    shortened.length > 0 &&
    t('`/diff <file name>` shows all of one file.', '用 `/diff <文件名>` 查看单个文件的全部改动。');
  const whole = shortened.slice(0, MAX_BUTTONS).map(
    ({ path, number }): Action => ({
      label: verbatim(clipped(shownPath(basename(path)), 20)),
      command: `/diff ${task.turnId} ${number}`,
    }),
  );
  const buttons = files.length > MAX_FILES_WITH_BUTTONS ? undefined : [...inRows(whole, 2), [undoButton(task.turnId)]];
  return { text: joined([heading, joined(body), hint], '\n\n'), buttons };
}
