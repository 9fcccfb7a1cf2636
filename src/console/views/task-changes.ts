// What each task changed, from its checkpoint, whichever chat it answered in.
import type { Checkpoint } from '../../checkpoints/change-log.ts';
import { changedFiles, wholeDiffs } from '../../checkpoints/diff-view.ts';
import { lastingText, nameIn, redoButton, summaryOf, totalsOf, undoButton } from '../../checkpoints/views.ts';
import { diffSources, namedTask, reportedChanges } from '../../commands/undo.ts';
import { revealed } from '../../i18n/markdown.ts';
import { joined, type Language, type Text, t } from '../../i18n/text.ts';
import type { DiffPage, Item } from '../api.ts';
import { HttpProblem, offsetIn } from '../http.ts';
import { actionsOf } from '../outbox-messages.ts';
import type { ConsoleParts } from '../parts.ts';
import type { Query } from '../routes.ts';

const PAGE_SIZE = 20;
const MAX_DIFF_LENGTH = 200_000;
const MAX_CACHED = 500;

export class TaskChanges {
  /** A task can have changed many thousands of files, and a page asks again on every change. */
  readonly #summaries = new Map<string, Text | undefined>();

  constructor(private readonly deps: Pick<ConsoleParts, 'checkpoints' | 'turns' | 'sessions' | 'settings' | 'gate'>) {}

  item(turnId: number, at: number, language: Language): Extract<Item, { kind: 'changes' }> | undefined {
    const checkpoint = this.deps.checkpoints.log.find(turnId);
    const summary = checkpoint && this.#summaryOf(checkpoint);
    if (!summary) return undefined;
    const isUndone = !!checkpoint.undone;
    const actions = actionsOf([[isUndone ? redoButton(turnId) : undoButton(turnId)]], language);
    return {
      kind: 'changes',
      id: `changes-${turnId}`,
      at,
      task: turnId,
      summary: summary[language],
      isUndone,
      actions,
    };
  }

  async diffPage(turnId: number, { language, before }: Query): Promise<DiffPage> {
    const { deps } = this;
    const checkpoint = deps.checkpoints.log.find(turnId);
    if (!checkpoint)
      throw new HttpProblem(404, t("That task's changes are no longer kept.", '这个任务的改动记录已不再保留。'));
    const { project } = namedTask(deps, checkpoint);
    const all = changedFiles(deps.checkpoints.log.changesOf(turnId));
    const [start, end] = [offsetIn(before), offsetIn(before) + PAGE_SIZE];
    const diffs = await wholeDiffs(all.slice(start, end), all, await diffSources(deps, checkpoint));
    return {
      files: diffs.map(({ path, remarks, diff }) => {
        const isCut = diff.length > MAX_DIFF_LENGTH;
        // At a line end, because half of a secret is no longer recognised.
        const shown = isCut ? diff.slice(0, Math.max(0, diff.lastIndexOf('\n', MAX_DIFF_LENGTH))) : diff;
        return { name: nameIn(project, path), remarks: joined([remarks])[language], diff: revealed(shown), isCut };
      }),
      lasting: joined([lastingText(checkpoint)])[language],
      earlier: end < all.length ? String(end) : undefined,
    };
  }

  #summaryOf(checkpoint: Checkpoint): Text | undefined {
    const { deps } = this;
    const { turnId, lasting } = checkpoint;
    const key = `${turnId} ${lasting.length} ${deps.checkpoints.log.stampOf(turnId)}`;
    if (this.#summaries.has(key)) return this.#summaries.get(key);
    if (this.#summaries.size > MAX_CACHED) this.#summaries.clear();
    const changes = deps.checkpoints.log.changesOf(turnId);
    const line = summaryOf(namedTask(deps, checkpoint), checkpoint, reportedChanges(deps, checkpoint, changes));
    // A chat is not told of changes in the session's own folder, but they can be seen and undone too.
    const summary = line?.buttons ? line.text : totalsOf(changes);
    this.#summaries.set(key, summary);
    return summary;
  }
}
