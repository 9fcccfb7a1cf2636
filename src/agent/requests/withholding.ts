// A block that a provider refuses would fail every later request too. So that provider is sent a note in its place from
// then on. The stored history does not change, and other providers still get the block.
import { clipped } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { ModelError } from '../models/contract.ts';
import type { ModelInfo } from '../models/models.ts';
import type { AgentServices } from '../services.ts';
import { type Entry, withoutReasoning } from '../sessions/history.ts';
import { policyOf } from '../turns/turn-policy.ts';
import type { Turn } from '../turns/turns.ts';
import { type BlockPlace, findRefused, type Suspect, suspectsIn, withNotes } from './refused-blocks.ts';

const MAX_NAMED = 3;

/** Rejects with the failure `content` when the provider refuses. `isFirst` is false for a trial that may be thrown away. */
type Attempt<Result> = (entries: Entry[], isFirst: boolean) => Promise<Result>;

export interface Accepted<Result> {
  result: Result;
  /** What the accepted request held. */
  entries: Entry[];
  /** All that was to be answered is withheld, so the result answers nothing. The caller tells the person. */
  isDeclined?: boolean;
}

type Dependencies = Pick<AgentServices, 'db' | 'history' | 'outbox' | 'log'>;

export class Withholding {
  constructor(private readonly deps: Dependencies) {}

  /** The entries as this model's provider may read them. */
  shownTo(model: ModelInfo, entries: Entry[]): Entry[] {
    return withNotes(entries, this.#places(model, entries));
  }

  /** Runs `attempt`. If it is refused, finds and withholds the cause, and resolves to the attempt that was accepted. */
  async around<Result>(
    turn: Turn,
    model: ModelInfo,
    entries: Entry[],
    attempt: Attempt<Result>,
    { answers }: { answers: boolean },
  ): Promise<Accepted<Result>> {
    try {
      return { result: await attempt(entries, true), entries };
    } catch (error) {
      // Nobody asked for an offer, so it is not worth more requests.
      if (!isRefusal(error) || policyOf(turn).dismissible) throw error;
      const known = new Set(this.#places(model, entries).map(keyOf));
      const suspects = suspectsIn(entries).filter((suspect) => !known.has(keyOf(suspect)));
      // An unanswered message of an earlier turn was stopped, and is not to be answered in place of this one.
      const asked = suspects.filter(({ isNew, turnId, kind }) => isNew && turnId === turn.id && kind !== 'context');
      const messages = asked.filter(({ kind }) => kind === 'message');
      const tryWithout = async (places: Suspect[]): Promise<Accepted<Result> | undefined> => {
        const noted = withNotes(entries, places);
        const trial = changesEarlier(entries, places) ? noted.map(withoutReasoning) : noted;
        try {
          return { result: await attempt(trial, false), entries: trial };
        } catch (error) {
          if (isRefusal(error)) return undefined;
          throw error;
        }
      };
      const found = await findRefused(suspects, tryWithout, messages);
      if (!found) throw error;
      const { refused, result, isExact } = found;
      const isDeclined =
        answers && asked.length > 0 && asked.every((each) => each.kind === 'message' && refused.includes(each));
      const what = isExact ? namesOf(refused, messages) : someOf(refused.length);
      const tells = !isDeclined || refused.length > asked.length;
      this.deps.log.warn({ model: model.id, blocks: refused.length }, `refused content is withheld: ${error.message}`);
      this.#withhold(turn, model, entries, refused, tells ? withheldText(model, what, error) : undefined);
      return { ...result, isDeclined };
    }
  }

  #withhold(turn: Turn, model: ModelInfo, entries: Entry[], refused: Suspect[], text: Text | undefined): void {
    const { db, history, outbox } = this.deps;
    db.transaction(() => {
      for (const { entryId, index } of refused) {
        db.run('INSERT OR IGNORE INTO withheld_blocks VALUES (?, ?, ?)', entryId, index, model.provider);
      }
      if (changesEarlier(entries, refused)) history.beginEpoch(turn.sessionId);
      if (text) outbox.send(turn.address, { text, tone: 'quiet' });
    });
  }

  #places({ provider }: ModelInfo, entries: Entry[]): BlockPlace[] {
    return this.deps.db.all<BlockPlace>(
      'SELECT entry_id AS entryId, block AS "index" FROM withheld_blocks WHERE entry_id >= ? AND provider = ?',
      entries[0]?.id ?? 0,
      provider,
    );
  }
}

function isRefusal(error: unknown): error is ModelError {
  return error instanceof ModelError && error.failure === 'content';
}

function keyOf({ entryId, index }: BlockPlace): string {
  return `${entryId} ${index}`;
}

/** Signed reasoning is bound to all that came before it. */
function changesEarlier(entries: Entry[], places: BlockPlace[]): boolean {
  const reasoned = entries.findLast(({ blocks }) => blocks.some(({ type }) => type === 'reasoning'));
  return reasoned !== undefined && places.some(({ entryId }) => entryId <= reasoned.id);
}

/** Only a new message of this turn is quoted. This chat may not have seen anything else. */
function nameOf({ kind, tool, text }: Suspect, isNew: boolean): Text {
  const opening = plain(clipped(text.replace(/\s+/g, ' '), 30));
  if (kind === 'message' && !isNew) return t('an earlier message', '之前的一条消息');
  if (kind === 'message') return t(`the message “${opening}”`, `消息“${opening}”`);
  if (kind === 'picture') return t('a picture', '一张图片');
  if (kind === 'reply') return t('an earlier reply', '之前的一条回复');
  if (kind === 'context') return t('background text, such as a memory', '一段背景信息（如记忆）');
  return tool && tool !== 'call_tool'
    ? t(`a result of ${code(tool)}`, `${code(tool)} 的一个结果`)
    : t("a tool's result or a summary", '一个工具结果或摘要');
}

function namesOf(refused: Suspect[], newMessages: Suspect[]): Text {
  const more = refused.length - MAX_NAMED;
  const names = [
    ...refused.slice(0, MAX_NAMED).map((each) => nameOf(each, newMessages.includes(each))),
    ...(more > 0 ? [t(`${more} more`, `另外 ${more} 项`)] : []),
  ];
  const [en, zh] = [names.map((name) => name.en).join(', '), names.map((name) => name.zh).join('、')];
  return t(`${en} for its content. That is withheld from the model`, `：${zh}。这部分不再发给模型`);
}

function someOf(count: number): Text {
  return t(
    `several parts of this conversation for their content. Not all could be singled out, so some harmless text may be among the ${count} parts that are withheld from the model`,
    `这段对话里的多处内容。因为无法逐一找出，共有 ${count} 处不再发给模型，其中可能有正常的内容`,
  );
}

function withheldText(model: ModelInfo, what: Text, { message }: ModelError): Text {
  const label = plain(model.label);
  return joined([
    t(
      `⚠️ ${label} refused ${what.en}. The conversation goes on. Another provider's model can still read it: /model`,
      `⚠️ ${label} 因内容原因拒收了${what.zh}，对话照常继续。其他服务商的模型仍能读到它：/model`,
    ),
    message !== '' && verbatim(code(clipped(message, 100))),
  ]);
}
