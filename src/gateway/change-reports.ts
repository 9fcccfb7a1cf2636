// Tells the person and the model what checkpoints find: a task's changes, an undo's result, a file that was moved aside.
import { quoted } from '../agent/blocks.ts';
import { policyOf } from '../agent/turns/turn-policy.ts';
import type { Turn } from '../agent/turns/turns.ts';
import { movedAsideNote } from '../checkpoints/recorder.ts';
import type { UndoResult } from '../checkpoints/undo.ts';
import { movedAsideText, summaryOf, undoReport } from '../checkpoints/views.ts';
import { earlierOffer, namedTask, reportedChanges } from '../commands/undo.ts';
import type { Core } from './core.ts';
import { failureReply } from './intake/replies.ts';

const MAX_PATHS_TOLD = 40;

type Dependencies = Pick<
  Core,
  'checkpoints' | 'events' | 'turns' | 'sessions' | 'settings' | 'gate' | 'outbox' | 'agent'
>;

function summarise(deps: Dependencies, turn: Turn): void {
  const { checkpoints, outbox } = deps;
  const { replies, child } = policyOf(turn);
  const checkpoint = checkpoints.log.find(turn.id);
  const isSilent = replies === 'final' && turn.outcome === 'done' && !turn.answer;
  if (!checkpoint || checkpoint.request || child || isSilent || checkpoints.recorder.isRecording(turn.id)) return;
  const changes = reportedChanges(deps, checkpoint, checkpoints.log.changesOf(turn.id));
  const summary = summaryOf(namedTask(deps, checkpoint), checkpoint, changes);
  // A task that was stopped has written no last message.
  if (summary && turn.outcome === 'stopped') outbox.send(turn.address, { ...summary, tone: 'quiet' });
  else if (summary) outbox.addFootnote(turn.address, summary);
}

function noteFor(title: string, { request, restored }: UndoResult): string {
  const list = (label: string, paths: string[] = []): string =>
    paths.length === 0
      ? ''
      : ` ${label}: ${quoted(paths.slice(0, MAX_PATHS_TOLD))}${paths.length > MAX_PATHS_TOLD ? ' and more' : ''}.`;
  const left = restored && [...restored.changedSince, ...restored.notHeld, ...restored.failed.map(({ path }) => path)];
  const what = request.direction === 'undo' ? 'undid' : 'redid';
  return `The person ${what} the file changes of the task ${quoted(title)}.${list('Restored', restored?.written)}${list('Removed', restored?.removed)}${list('Left as they were', left)} Git's history and anything outside the project are unchanged. Read these files again before changing them.`;
}

export function reportChanges(deps: Dependencies): void {
  const { checkpoints, events, turns, outbox, agent } = deps;
  events.on('turnEnded', ({ id }) => summarise(deps, turns.byId(id)));
  checkpoints.recorder.on('recorded', (turnId) => {
    const turn = turns.find(turnId);
    if (turn?.state === 'ended') summarise(deps, turn);
  });

  checkpoints.recorder.on('movedAside', (by, files, isInResult) => {
    const address = turns.find(by.turnId)?.address ?? by.address;
    const text = movedAsideText(by.by, by.projects[0] ?? by.folder, files);
    outbox.send(address, { text, incidental: true }, { sessionId: by.sessionId });
    if (!isInResult) agent.note(by.sessionId, movedAsideNote(files));
  });

  checkpoints.undoer.on('done', (result) => {
    const { checkpoint, request, restored } = result;
    const task = namedTask(deps, checkpoint);
    const report = undoReport(task, result);
    if (restored) agent.note(checkpoint.sessionId, noteFor(task.title, result));
    outbox.send(
      request.address,
      restored || report.buttons ? report : earlierOffer(deps, checkpoint.sessionId, task.turnId, report.text),
      { sessionId: checkpoint.sessionId },
    );
  });
  checkpoints.undoer.on('failed', (_, { address }, error) => outbox.send(address, failureReply(error)));
}
