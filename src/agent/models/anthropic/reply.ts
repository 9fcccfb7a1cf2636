// Builds a reply from stream events. Kinds of event, block and delta that we do not know are skipped.
import { z } from 'zod';
import { callFinisher, isWhole } from '../calls.ts';
import type { AssistantBlock, ModelError, ModelReply, ModelRequest, Usage } from '../contract.ts';
import { unfinished, unreadable } from '../errors.ts';
import { textBlocks } from '../history.ts';
import { stopOf } from '../stop-reasons.ts';
import type { ReplyReader } from '../stream.ts';
import { argumentsSchema, eventTypeOf, textSchema as text } from '../wire.ts';

/** Claude may send only a rare ping while it thinks, or while a relay holds back a long call. */
export const PATIENCE = 3;

const count = z.number().nonnegative().nullish().catch(undefined);
const usageSchema = z
  .object({
    input_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    output_tokens: count,
  })
  // Most events have none, and a parse that fails is slow.
  .default({})
  .catch({});

/** A block as it opens. Its deltas are then added to it. */
const blockSchema = z.object({
  type: z.string(),
  text,
  thinking: text,
  signature: text,
  data: text,
  id: text,
  name: text,
  input: argumentsSchema,
});
type Draft = z.output<typeof blockSchema> & { index: number | undefined; json: string };

const messageSchema = z.object({ content: z.array(blockSchema).nullish(), stop_reason: text, usage: usageSchema });

const eventSchema = z.object({
  type: text,
  index: z.number().optional().catch(undefined),
  message: messageSchema.nullish(),
  content_block: blockSchema.nullish(),
  delta: z.object({ text, thinking: text, signature: text, partial_json: text, stop_reason: text }).nullish(),
  usage: usageSchema,
});
type Event = z.output<typeof eventSchema>;

export interface Asked {
  request: ModelRequest;
  origin: string;
  /** Whether the text of a thinking block is a progress note, and not reasoning. */
  hasNotes: boolean;
}

export class MessageReader implements ReplyReader {
  isDone = false;
  received = 0;
  private hasBegun = false;
  private stopReason = '';
  private readonly drafts: Draft[] = [];
  private readonly notes: string[] = [];
  private readonly usage: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

  constructor(
    private readonly asked: Asked,
    private readonly onText: (delta: string) => void,
  ) {}

  get patience(): number {
    return this.hasBegun && this.drafts.at(-1)?.type !== 'text' ? PATIENCE : 1;
  }

  add(data: unknown): void {
    const type = eventTypeOf(data);
    if (!/^(message|content_block)_(start|delta|stop)$/.test(type)) return;
    const event = eventSchema.safeParse(data).data;
    if (!event) throw unreadable(`a ${type} event of an unknown shape`);
    const { index, message, content_block, delta } = event;
    this.hasBegun = true;
    if (type === 'message_start' && message) this.begin(message);
    if (type === 'content_block_start' && content_block) this.open(index, content_block);
    if (type === 'content_block_delta' && delta) this.extend(index, delta);
    if (type === 'message_stop') this.markDone();
    this.stopReason = delta?.stop_reason || this.stopReason;
    this.count(event.usage);
  }

  addWhole(body: unknown): boolean {
    const message = messageSchema.safeParse(body).data;
    if (!message?.content) return false;
    this.begin(message);
    this.stopReason = message.stop_reason;
    this.markDone();
    return true;
  }

  markDone(): void {
    this.isDone = true;
  }

  reply(): ModelReply | undefined {
    const { usage, stopReason, drafts, notes } = this;
    if (!stopReason && !(this.isDone && this.seemsWhole())) return undefined;
    const stop = stopReason ? (stopOf(stopReason) ?? 'cut') : 'end';
    // Only text is sure to be accepted again: thinking may be unfinished, or follow a call that is dropped.
    if (stop !== 'end') return { blocks: drafts.flatMap((draft) => textBlocks(draft.text)), stop, usage };
    const finishCall = callFinisher(this.asked.request);
    const blocks = drafts.flatMap((draft): AssistantBlock[] =>
      draft.type === 'tool_use' ? [finishCall({ ...draft, json: draft.json || draft.input })] : this.finish(draft),
    );
    return { blocks, stop: blocks.some(({ type }) => type === 'call') ? 'calls' : 'end', usage, notes };
  }

  whyUnfinished(): ModelError {
    return unfinished();
  }

  spent(): Usage | undefined {
    return Object.values(this.usage).some(Boolean) ? this.usage : undefined;
  }

  /** A relay may close the stream properly after its own source broke off. */
  private seemsWhole(): boolean {
    const last = this.drafts.at(-1);
    return last?.type === 'tool_use' ? isWhole({ ...last, json: last.json || last.input }) : !!last?.text;
  }

  private begin({ content, usage }: z.output<typeof messageSchema>): void {
    this.count(usage);
    for (const block of content ?? []) this.open(undefined, block);
  }

  private open(index: number | undefined, block: z.output<typeof blockSchema>): Draft {
    const previous = this.drafts.at(-1);
    const draft = { ...block, index, json: '' };
    this.drafts.push(draft);
    this.received++;
    // A note comes right before the call that it introduces.
    const note = this.asked.hasNotes && block.type === 'tool_use' && previous?.thinking.trim();
    if (note) {
      this.notes.push(note);
      this.onText(`\n\n${note}`);
    }
    if (draft.text) this.onText(draft.text);
    return draft;
  }

  private extend(index: number | undefined, delta: NonNullable<Event['delta']>): void {
    const draft = this.drafts.findLast((each) => index === undefined || each.index === index);
    this.received += delta.text.length + delta.thinking.length + delta.partial_json.length;
    if (delta.partial_json && !draft) throw unreadable('arguments for a call that never began');
    if (draft) {
      draft.thinking += delta.thinking;
      draft.signature += delta.signature;
      draft.json += delta.partial_json;
    }
    if (!delta.text) return;
    const target = draft?.type === 'text' ? draft : this.open(index, blockSchema.parse({ type: 'text' }));
    target.text += delta.text;
    this.onText(delta.text);
  }

  /** Counts are running totals, and a later event may leave any of them out. */
  private count(totals: Event['usage']): void {
    const { usage } = this;
    usage.input = totals.input_tokens || usage.input;
    usage.cacheRead = totals.cache_read_input_tokens || usage.cacheRead;
    usage.cacheWrite = totals.cache_creation_input_tokens || usage.cacheWrite;
    usage.output = totals.output_tokens || usage.output;
  }

  private finish({ type, text, thinking, signature, data }: Draft): AssistantBlock[] {
    const { origin } = this.asked;
    if (type === 'thinking' && signature) return [{ type: 'reasoning', origin, data: { type, thinking, signature } }];
    if (type === 'redacted_thinking' && data) return [{ type: 'reasoning', origin, data: { type, data } }];
    return textBlocks(text);
  }
}
