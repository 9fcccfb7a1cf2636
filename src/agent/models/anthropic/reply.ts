// Builds a reply from stream events. Kinds of event, block and delta that we do not know are skipped.
import type { RawContentBlockDelta, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import { parseJson } from '../../../system/json.ts';
import type { AssistantBlock, ModelReply, Usage } from '../contract.ts';

const count = z.number().nonnegative().nullish().catch(undefined);
const usageSchema = z
  .object({
    input_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    output_tokens: count,
  })
  .catch({});

/** A block as it opens. Its deltas are then added to it. */
const draftSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string().catch('') }),
  z.object({ type: z.literal('thinking'), thinking: z.string().catch(''), signature: z.string().catch('') }),
  z.object({ type: z.literal('redacted_thinking'), data: z.string() }),
  z.object({
    type: z.literal('tool_use'),
    id: z.string(),
    name: z.string(),
    input: z.unknown().optional(),
    json: z.string().default(''),
  }),
]);
type Draft = z.output<typeof draftSchema>;

export class ReplyBuilder {
  /** Whether the whole reply has arrived. */
  complete = false;
  private readonly drafts = new Map<number, Draft>();
  readonly usage: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
  private stopReason: string | null = null;

  constructor(
    private readonly origin: string,
    private readonly onText: (delta: string) => void,
  ) {}

  add(event: RawMessageStreamEvent): void {
    switch (event.type) {
      case 'message_start':
        this.count(event.message.usage);
        break;
      case 'content_block_start':
        this.open(event.index, event.content_block);
        break;
      case 'content_block_delta':
        this.extend(this.drafts.get(event.index), event.delta);
        break;
      case 'message_delta':
        this.stopReason = event.delta.stop_reason ?? this.stopReason;
        this.count(event.usage);
        break;
      case 'message_stop':
        this.complete = true;
    }
  }

  reply(): ModelReply {
    const { usage, stopReason } = this;
    const blocks = [...this.drafts.values()].flatMap((draft) => this.finish(draft));
    const calls = blocks.filter((block) => block.type === 'call');
    const ended = stopReason === 'end_turn' || stopReason === 'stop_sequence';
    if (!calls.length && (ended || stopReason === 'tool_use')) return { blocks, stop: 'end', usage };
    if (stopReason === 'tool_use' && calls.every(({ input }) => input !== undefined)) {
      return { blocks, stop: 'calls', usage };
    }
    // Only text is sure to be accepted again: thinking may be unfinished, or follow a call that is dropped.
    const text = blocks.filter((block) => block.type === 'text');
    return { blocks: text, stop: stopReason === 'refusal' ? 'refusal' : ended ? 'end' : 'cut', usage };
  }

  private open(index: number, block: unknown): void {
    const draft = draftSchema.safeParse(block).data;
    if (!draft) return;
    this.drafts.set(index, draft);
    if (draft.type === 'text' && draft.text) this.onText(draft.text);
  }

  private extend(draft: Draft | undefined, delta: RawContentBlockDelta): void {
    if (draft?.type === 'text' && delta.type === 'text_delta' && delta.text) {
      draft.text += delta.text;
      this.onText(delta.text);
    }
    if (draft?.type === 'thinking' && delta.type === 'thinking_delta') draft.thinking += delta.thinking ?? '';
    if (draft?.type === 'thinking' && delta.type === 'signature_delta') draft.signature += delta.signature ?? '';
    if (draft?.type === 'tool_use' && delta.type === 'input_json_delta') draft.json += delta.partial_json ?? '';
  }

  /** Counts are running totals, and a later event may leave any of them out. */
  private count(reported: unknown): void {
    const totals = usageSchema.parse(reported);
    const { usage } = this;
    usage.input = totals.input_tokens || usage.input;
    usage.cacheRead = totals.cache_read_input_tokens || usage.cacheRead;
    usage.cacheWrite = totals.cache_creation_input_tokens || usage.cacheWrite;
    usage.output = totals.output_tokens || usage.output;
  }

  private finish(draft: Draft): AssistantBlock[] {
    if (draft.type === 'text') return /\S/.test(draft.text) ? [draft] : [];
    if (draft.type === 'tool_use') {
      const input = draft.json ? parseJson(draft.json) : (draft.input ?? {});
      return [{ type: 'call', id: draft.id, name: draft.name, input }];
    }
    if (draft.type === 'thinking' && !draft.signature) return [];
    return [{ type: 'reasoning', origin: this.origin, data: draft }];
  }
}
