// `/undo`, `/redo` and `/diff`. A button names its task by the turn's id. Typed alone, they mean the last task.

import { policyOf } from '../agent/turns/turn-policy.ts';
import type { Turn } from '../agent/turns/turns.ts';
import type { Address } from '../channels/contract.ts';
import type { Checkpoint, RecordedChange, UndoRequest } from '../checkpoints/change-log.ts';
import type { DiffSources } from '../checkpoints/diff-view.ts';
import {
  diffButton,
  lastingText,
  type NamedTask,
  nameIn,
  redoButton,
  titleOf,
  totalsOf,
} from '../checkpoints/views.ts';
import { caseless, clipped, duration } from '../i18n/format.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, type Text, t } from '../i18n/text.ts';
import { pack } from '../outbox/address.ts';
import type { Outgoing } from '../outbox/message.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { projectOf } from '../system/project.ts';
import type { Command, Invocation, Reply } from './contract.ts';
import type { CommandParts } from './parts.ts';

type Dependencies = Pick<CommandParts, 'checkpoints' | 'turns' | 'sessions' | 'settings' | 'gate'>;

const NOTHING_IN_SESSION = t('This session has changed no file.', '本会话没有改动过文件。');
const NOTHING_TO_UNDO = t('There is no file change to undo.', '没有可撤销的文件修改。');

export function namedTask(
  { turns, sessions, settings }: Pick<Dependencies, 'turns' | 'sessions' | 'settings'>,
  { turnId, sessionId }: Pick<Checkpoint, 'turnId' | 'sessionId'>,
): NamedTask {
  return {
    turnId,
    title: turns.find(turnId)?.title ?? '',
    project: projectOf(settings.rights(sessions.byId(sessionId)).cwd),
  };
}

/** What the line under a task's answer counts. What a task leaves in the session's own folder is its result, which is sent as files. */
export function reportedChanges(
  { sessions }: Pick<Dependencies, 'sessions'>,
  { sessionId }: Checkpoint,
  changes: RecordedChange[],
): RecordedChange[] {
  const own = realPath(sessions.byId(sessionId).folder, '/');
  return changes.filter(({ path, source }) => source !== 'unsure' && !isWithin(path, own));
}

export async function diffSources(
  { checkpoints, sessions, settings, gate }: Omit<Dependencies, 'turns'>,
  { sessionId }: Checkpoint,
): Promise<DiffSources> {
  const rights = settings.rights(sessions.byId(sessionId));
  await gate.refreshSecrets(rights, new AbortController().signal);
  const isHidden = gate.hiddenPaths('read_file', rights);
  return {
    contents: checkpoints.contents,
    isWithheld: (path) => gate.secrets.has(path) || isHidden(path),
    mask: (text) => gate.secrets.mask(text),
  };
}

function isIn(chat: Address, turn: Turn | undefined): boolean {
  return !!turn && pack(turn.address) === pack(chat);
}

function whyNotUndone(title: string, checkpoint: Checkpoint | undefined): Text {
  if (!checkpoint) return t(`The last task, ${title}, changed no file.`, `上一个任务${title}没有改动文件。`);
  const again = `\`/undo ${checkpoint.turnId}\``;
  return checkpoint.leftover
    ? t(
        `The last task, ${title}, is undone except for the files that had to be kept. ${again} tries those again.`,
        `上一个任务${title}中能撤销的都已撤销，其余文件保持原样。用 ${again} 可以再试一次。`,
      )
    : t(
        `The last task, ${title}, is undone already. /redo brings it back.`,
        `上一个任务${title}已经撤销了，用 /redo 可以重做。`,
      );
}

/** Says why the last task is not undone, and offers the one before it. That takes a press, or its number. */
export function earlierOffer(deps: Dependencies, sessionId: number, beforeTurn: number, lead: Text): Outgoing {
  const { checkpoints, turns } = deps;
  for (const checkpoint of checkpoints.log.ofSession(sessionId)) {
    const { turnId, undone } = checkpoint;
    const totals = turnId < beforeTurn && !undone && totalsOf(checkpoints.log.changesOf(turnId));
    if (!totals) continue;
    const title = titleOf(namedTask(deps, checkpoint));
    const age = duration(Math.max(60_000, Date.now() - (turns.find(turnId)?.startedAt ?? 0)));
    const question = t(
      `Undo the earlier task ${title}? (${age.en} ago · ${totals.en})`,
      `要撤销更早的任务${title}吗？（${age.zh}前 · ${totals.zh}）`,
    );
    return {
      text: joined([lead, joined([question, lastingText(checkpoint)])], '\n\n'),
      buttons: [[diffButton(turnId), { label: t('Undo that task', '撤销那个任务'), command: `/undo ${turnId}` }]],
    };
  }
  return { text: lead };
}

export function undoCommands(deps: Dependencies): Command[] {
  const { checkpoints, turns } = deps;
  const { log, undoer, recorder } = checkpoints;

  /** A group can name only its own tasks. */
  const numbered = (word: string, { chat, direct }: Invocation): Checkpoint => {
    const turn = /^\d{1,15}$/.test(word) ? turns.find(Number(word)) : undefined;
    const checkpoint = turn && (direct || isIn(chat, turn)) ? log.find(turn.id) : undefined;
    if (checkpoint) return checkpoint;
    throw new Problem(
      t(
        `No checkpoint has the number "${clipped(word, 20)}". They are kept for 14 days. Send the command alone for the last task.`,
        `没有编号为“${clipped(word, 20)}”的检查点（最多保留 14 天）。只发送命令本身，即指上一个任务。`,
      ),
    );
  };

  const begin = (
    task: Pick<Checkpoint, 'turnId' | 'sessionId'>,
    request: UndoRequest,
    { session }: Invocation,
  ): Reply => {
    const isAtWork = (turn: Turn): boolean => turn.state === 'running' && !policyOf(turn).fork;
    if ([session.id, task.sessionId].some((id) => turns.family(id).some(isAtWork)))
      return {
        toast: t(
          'A task is still running. Wait for it, or /stop it first.',
          '还有任务在进行。请等它结束，或先用 /stop 停止。',
        ),
      };
    return undoer.request(task, request) ? undefined : { toast: t('That is under way.', '正在处理，请稍候。') };
  };

  const undoLast = (invocation: Invocation, all: boolean): Reply => {
    const { session, chat: address } = invocation;
    const [latest] = log.ofSession(session.id);
    const turnId = Math.max(turns.lastRequested(session.id) ?? 0, latest?.turnId ?? 0);
    const task = { turnId, sessionId: session.id };
    const checkpoint = log.find(turnId);
    const isUndone = checkpoint?.undone && checkpoint.leftover !== 'failed' && !all;
    if (checkpoint ? !isUndone : recorder.isRecording(turnId) || turns.current(session.id)?.state === 'running')
      return begin(task, { direction: 'undo', all, address }, invocation);
    if (!latest) {
      // The chat's last change may be from before a /new.
      const earlier = log.latest().find(({ turnId: id }) => isIn(address, turns.find(id)));
      return earlier
        ? earlierOffer(deps, earlier.sessionId, earlier.turnId + 1, NOTHING_IN_SESSION)
        : { text: NOTHING_TO_UNDO };
    }
    const title = titleOf(namedTask(deps, task));
    return earlierOffer(deps, session.id, turnId, whyNotUndone(title, checkpoint));
  };

  const parse = ({ args }: Invocation): { number: string | undefined; all: boolean } => {
    const words = caseless(args).split(/\s+/).filter(Boolean);
    const rest = words.filter((word) => word !== 'all' && word !== '全部');
    return { number: rest.length > 0 ? rest.join(' ') : undefined, all: rest.length < words.length };
  };

  const undo = (invocation: Invocation): Reply => {
    const { number, all } = parse(invocation);
    if (number === undefined) return undoLast(invocation, all);
    const checkpoint = numbered(number, invocation);
    if (!checkpoint.undone || checkpoint.leftover || all)
      return begin(checkpoint, { direction: 'undo', all, address: invocation.chat }, invocation);
    const title = titleOf(namedTask(deps, checkpoint));
    return {
      text: t(`${title} is undone already.`, `${title}已经撤销了。`),
      buttons: [[redoButton(checkpoint.turnId)]],
    };
  };

  const redo = (invocation: Invocation): Reply => {
    const { number } = parse(invocation);
    const checkpoint = number === undefined ? log.lastUndone(invocation.session.id) : numbered(number, invocation);
    if (!checkpoint?.undone) return { toast: t('There is nothing to redo.', '没有可重做的内容。') };
    return begin(
      checkpoint,
      { direction: 'redo', all: checkpoint.undone === 'all', address: invocation.chat },
      invocation,
    );
  };

  const showDiff = async (checkpoint: Checkpoint, file: string): Promise<Outgoing> => {
    const { changedFiles, diffView } = await import('../checkpoints/diff-view.ts');
    const task = namedTask(deps, checkpoint);
    const changes = log.changesOf(task.turnId);
    const files = changedFiles(changes);
    const names = (path: string): boolean => `/${caseless(nameIn(task.project, path))}`.endsWith(`/${caseless(file)}`);
    const only = files.find(({ number }) => String(number) === file) ?? files.find(({ path }) => names(path));
    if (files.length === 0) return { text: t(`${titleOf(task)} changed no file.`, `${titleOf(task)}没有改动文件。`) };
    if (file && !only)
      throw new Problem(
        t(
          `That task changed no file named ${file}. /diff lists them.`,
          `这个任务没有改动名为 ${file} 的文件。用 /diff 查看列表。`,
        ),
      );
    return diffView(task, changes, await diffSources(deps, checkpoint), only?.number);
  };

  const diff = (invocation: Invocation): Reply => {
    const [, number, file = invocation.args] = /^(\d+)(?:\s+|$)(.*)$/s.exec(invocation.args) ?? [];
    const checkpoint = number
      ? numbered(number, invocation)
      : log.ofSession(invocation.session.id).find(({ turnId }) => totalsOf(log.changesOf(turnId)));
    if (!checkpoint) return { text: t('No task of this session has changed a file.', '本会话还没有任务改动过文件。') };
    return { later: () => showDiff(checkpoint, file) };
  };

  const buttonsTask = (args: string): Checkpoint | undefined => log.find(Number.parseInt(args, 10) || 0);
  const isUndoOver = (args: string): boolean => {
    const task = buttonsTask(args);
    return !task || (!task.leftover && (args.endsWith('all') ? task.undone === 'all' : !!task.undone));
  };

  return [
    {
      name: 'diff',
      summary: t("Show the last task's changes", '查看上一个任务的改动'),
      run: diff,
      isOver: (args) => !buttonsTask(args),
    },
    { name: 'undo', summary: t("Undo the last task's changes", '撤销上一个任务的改动'), run: undo, isOver: isUndoOver },
    {
      name: 'redo',
      summary: t('Bring back what was undone', '重做刚才撤销的改动'),
      run: redo,
      isOver: (args) => !buttonsTask(args)?.undone,
    },
  ];
}
