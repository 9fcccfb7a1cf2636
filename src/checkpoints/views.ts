// What a person reads about a task's changes: the line under its answer, and the result of an undo. Pure.
import { relative } from 'node:path';
import { clipped } from '../i18n/format.ts';
import { code, plain } from '../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import type { Action, Footnote, Outgoing } from '../outbox/message.ts';
import { isWithin, tildePath } from '../system/paths.ts';
import { shownPath } from '../system/raw-paths.ts';
import type { Checkpoint, Lasting, RecordedChange } from './change-log.ts';
import type { MovedFile } from './move-aside.ts';
import { isFileChange, isTooBig } from './state.ts';
import type { UndoResult } from './undo.ts';

const MAX_LISTED = 10;
const MAX_COMMANDS = 3;

/** A task as a person knows it. Paths in `project` are shown without it. */
export interface NamedTask {
  turnId: number;
  title: string;
  project: string;
}

export function titleOf({ title }: Pick<NamedTask, 'title'>): string {
  return `“${plain(clipped(title, 40))}”`;
}

export function nameIn(project: string, path: string): string {
  return shownPath(isWithin(path, project) && path !== project ? relative(project, path) : tildePath(path));
}

export function undoButton(turnId: number): Action {
  return { label: t('Undo', '撤销'), command: `/undo ${turnId}` };
}

export function diffButton(turnId: number): Action {
  return { label: t('Diff', '查看改动'), command: `/diff ${turnId}` };
}

export function redoButton(turnId: number): Action {
  return { label: t('Redo', '重做'), command: `/redo ${turnId}` };
}

export function lineCounts({ added, removed }: Pick<RecordedChange, 'added' | 'removed'>): string {
  return added + removed > 0 ? `+${added} −${removed}` : '';
}

/** Such as `3 files, +12 −4`. Nothing if no file has changed. */
export function totalsOf(changes: RecordedChange[]): Text | undefined {
  const files = new Set(changes.filter(isFileChange).map(({ path }) => path)).size;
  if (files === 0) return undefined;
  const sum = (key: 'added' | 'removed'): number => changes.reduce((total, change) => total + change[key], 0);
  const lines = lineCounts({ added: sum('added'), removed: sum('removed') });
  return t(
    `${files} ${files === 1 ? 'file' : 'files'}${lines && `, ${lines}`}`,
    `${files} 个文件${lines && `，${lines}`}`,
  );
}

/** Only the items that are listed are named, since there can be many thousands. */
function section(heading: Text, items: string[], nameOf = (item: string): string => item): Text | false {
  const more = items.length - MAX_LISTED;
  const lines = items.slice(0, MAX_LISTED).map((item) => verbatim(code(nameOf(item))));
  return items.length > 0 && joined([heading, ...lines, more > 0 && t(`and ${more} more`, `另有 ${more} 个`)]);
}

function commandsOf(lasting: Lasting[], kind: Lasting['kind']): string {
  const lines = lasting
    .filter((each) => each.kind === kind)
    .map(({ by }) => code(clipped(by.replace(/\s+/g, ' '), 50)));
  return [...lines.slice(-MAX_COMMANDS), ...(lines.length > MAX_COMMANDS ? ['…'] : [])].join(', ');
}

function unrecordedLine(lasting: Lasting[]): Text | false {
  const commands = commandsOf(lasting, 'unrecorded');
  return (
    !!commands &&
    t(
      `⚠️ No checkpoint could be taken for ${commands}, so that cannot be undone.`,
      `⚠️ 未能为 ${commands} 保存检查点，这部分改动无法撤销。`,
    )
  );
}

/** What the task did that an undo leaves as it is. */
export function lastingText({ lasting }: Pick<Checkpoint, 'lasting'>): Text | false {
  const has = (kind: Lasting['kind']): boolean => lasting.some((each) => each.kind === kind);
  const commands = commandsOf(lasting, 'outside');
  const lines = [
    has('commit') && t('- its commit', '- 已提交的 commit'),
    has('git') &&
      t(
        `- the branch, index and history as ${commandsOf(lasting, 'git')} left them. Check \`git status\`: it may now show the old files as changes`,
        `- ${commandsOf(lasting, 'git')} 之后的分支、暂存区和历史。请查看 \`git status\`：恢复的文件可能显示为未提交的改动`,
      ),
    has('network') &&
      t(
        `- whatever ${commandsOf(lasting, 'network')} sent over the network`,
        `- ${commandsOf(lasting, 'network')} 通过网络发出的内容`,
      ),
    has('push') && t('- what it pushed', '- 已推送的内容'),
    has('tool') &&
      t(
        `- what ${commandsOf(lasting, 'tool')} saved, sent or did`,
        `- ${commandsOf(lasting, 'tool')} 保存、发送或执行的内容`,
      ),
    !!commands && t(`- whatever ${commands} did outside the project`, `- ${commands} 在项目之外造成的影响`),
  ].filter((line) => !!line);
  const text = joined([lines.length > 0 && t('Cannot be taken back:', '以下内容无法撤销：'), ...lines]);
  return lasting.length > 0 && joined([lines.length > 0 && text, unrecordedLine(lasting)], '\n\n');
}

/** The end of a task's answer. Nothing if it has changed no file. */
export function summaryOf(task: NamedTask, { lasting }: Checkpoint, changes: RecordedChange[]): Footnote | undefined {
  const isLost = ({ before, after, source }: RecordedChange): boolean =>
    isTooBig(before) || (isTooBig(after) && (source === 'command' || after?.kind === 'skipped'));
  const lost = [...new Set(changes.filter(isLost).map(({ path }) => code(nameIn(task.project, path))))];
  const names = [...lost.slice(0, MAX_COMMANDS), ...(lost.length > MAX_COMMANDS ? ['…'] : [])].join(', ');
  const totals = totalsOf(changes);
  const text = joined([
    !!names &&
      t(
        `⚠️ A checkpoint cannot hold these (too big, unreadable, or the disk is full), so a change there cannot be undone: ${names}`,
        `⚠️ 这些内容无法存入检查点（太大、不可读或磁盘已满），其中的改动无法撤销：${names}`,
      ),
    unrecordedLine(lasting),
    totals,
  ]);
  if (!totals) return text.en ? { text } : undefined;
  const { turnId } = task;
  return {
    text,
    buttons: [[diffButton(turnId), undoButton(turnId)]],
    typed: t(
      `\`/diff ${turnId}\` shows it · \`/undo ${turnId}\` takes it back`,
      `\`/diff ${turnId}\` 查看改动 · \`/undo ${turnId}\` 撤销`,
    ),
  };
}

function headingOf(task: NamedTask, { request, restored }: UndoResult): Text {
  const title = titleOf(task);
  if (!restored) return t(`${title} changed no file that can be put back.`, `${title}没有可撤销的文件改动。`);
  const isWhole = restored.changedSince.length + restored.notHeld.length + restored.failed.length === 0;
  const didAny = restored.written.length + restored.removed.length > 0;
  const [icon, en, zh] = request.direction === 'undo' ? ['↩️', 'undone', '撤销'] : ['↪️', 'redone', '重做'];
  if (isWhole)
    return t(
      `${icon} **${en.replace(/^./, (first) => first.toUpperCase())}**: ${title}`,
      `${icon} **已${zh}**：${title}`,
    );
  return didAny
    ? t(`${icon} **Partly ${en}**: ${title}`, `${icon} **已部分${zh}**：${title}`)
    : t(`⚠️ **Not ${en}**: ${title}`, `⚠️ **未能${zh}**：${title}`);
}

export function undoReport(task: NamedTask, result: UndoResult): Outgoing & { text: Text } {
  const { checkpoint, request, restored, unsure, toRebuild } = result;
  const { turnId, project } = task;
  const isUndo = request.direction === 'undo';
  const files = (heading: Text, paths: string[] = []): Text | false =>
    section(heading, [...new Set(paths)].sort(), (path) => nameIn(project, path));
  const failed = (restored?.failed ?? []).map(({ path, error }) => `${nameIn(project, path)} (${error})`);
  const doubtful = isUndo ? unsure.filter(isFileChange).map(({ path }) => path) : [];
  const again = `/${request.direction} ${turnId}${request.all ? ' all' : ''}`;
  const text = joined(
    [
      headingOf(task, result),
      files(t('Restored:', '已恢复：'), restored?.written),
      files(t('Removed:', '已删除：'), restored?.removed),
      files(
        t('⚠️ Changed since by someone else, whose change is kept:', '⚠️ 之后又被别人改过，已保留对方的改动：'),
        restored?.changedSince,
      ),
      files(
        t('⚠️ No checkpoint holds these, so they stay as they are:', '⚠️ 检查点里没有这些内容，因此保持现状：'),
        restored?.notHeld,
      ),
      files(
        t('Not held by checkpoints. Install or build these again:', '检查点不保存这些文件夹，请重新安装或构建：'),
        restored?.toRebuild ?? toRebuild,
      ),
      section(t('⚠️ Could not be written. Mend the cause, then try again:', '⚠️ 写入失败，请排除原因后重试：'), failed),
      files(
        t(
          'These changed while the task had a process running, and may be your own work, so they were kept:',
          '这些文件是在该任务的进程运行期间变化的，也可能是你自己改的，因此没有撤销：',
        ),
        doubtful,
      ),
      isUndo && lastingText(checkpoint),
    ],
    '\n\n',
  );
  const didAny = !!restored && restored.written.length + restored.removed.length > 0;
  const buttons: (Action | false)[] = [
    failed.length > 0 && { label: t('Try again', '重试'), command: again },
    doubtful.length > 0 && { label: t('Undo these too', '一并撤销'), command: `/undo ${turnId} all` },
    didAny && (isUndo ? redoButton(turnId) : undoButton(turnId)),
  ];
  const row = buttons.filter((button) => !!button);
  return { text, buttons: row.length > 0 ? [row] : undefined };
}

export function movedAsideText(by: string, project: string, files: MovedFile[]): Text {
  const command = code(clipped(by.replace(/\s+/g, ' '), 60));
  const lines = files.slice(0, MAX_LISTED).map(({ from, to }) => {
    const name = code(nameIn(project, from));
    return to
      ? verbatim(`${name} → ${code(shownPath(tildePath(to)))}`)
      : t(`${name} **could not be moved. Check it, or delete it.**`, `${name} **未能移走，请检查或删除它。**`);
  });
  const more = files.length - MAX_LISTED;
  return joined([
    t(
      `🛡 While ${command} ran in the sandbox, something appeared that other programs would run by themselves, or that a rule protects. It was moved aside:`,
      `🛡 ${command} 在沙箱中运行期间，项目里出现了会被其他程序自动执行、或受规则保护的文件，已移走：`,
    ),
    ...lines,
    more > 0 && t(`and ${more} more`, `另有 ${more} 个`),
  ]);
}
