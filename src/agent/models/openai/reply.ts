// Builds a reply from the chunks of a stream.
import { randomBytes } from 'node:crypto';
import { parseJson } from '../../../system/json.ts';
import type { Dialect } from '../catalogue/vendors.ts';
import type { AssistantBlock, CallBlock, ModelReply, ModelRequest, Usage } from '../contract.ts';
import { legalId, textBlocks } from '../history.ts';
import { tokensIn } from '../tokens.ts';
import type { CallPiece, Chunk, Delta } from './chunks.ts';
import type { Reasoning } from './history.ts';
import { ThinkTags } from './think-tags.ts';

/** Any other reason, such as `network_error`, is a failure. Some vendors say `stop` after calls. */
const STOPS = new Map<string, 'end' | 'cut' | 'refusal'>([
  ['stop', 'end'],
  ['tool_calls', 'end'],
  ['length', 'cut'],
  ['model_context_window_exceeded', 'cut'],
  ['content_filter', 'refusal'],
  ['sensitive', 'refusal'],
]);

const IMAGE_DATA = /"data:image\/\w+;base64,[^"]*"/g;
const IMAGE_TOKENS = 1500;

interface Draft {
  index: number | undefined;
  id: string;
  name: string;
  json: string;
}

export class ReplyBuilder {
  hasBegun = false;
  finishReason = '';
  private text = '';
  private reasoning = '';
  private isRefusal = false;
  private reported: Usage | undefined;
  private readonly details: Record<string, unknown>[] = [];
  private readonly drafts: Draft[] = [];
  private readonly tags = new ThinkTags();

  constructor(
    private readonly request: ModelRequest,
    private readonly dialect: Dialect,
    private readonly body: string,
    private readonly origin: string,
    private readonly onText: (delta: string) => void,
  ) {}

  add({ choices: [choice], usage }: Chunk): void {
    this.hasBegun = true;
    this.reported = usage ?? choice?.usage ?? this.reported;
    this.finishReason = choice?.finish_reason || this.finishReason;
    if (choice?.delta) this.extend(choice.delta);
  }

  /** Nothing unless the model has finished. */
  reply(): ModelReply | undefined {
    const stop = STOPS.get(this.finishReason);
    if (!stop) return undefined;
    this.show(this.tags.end());
    const [text, usage] = [textBlocks(this.text), this.usage()];
    if (stop !== 'end' || this.isRefusal) return { blocks: text, stop: this.isRefusal ? 'refusal' : stop, usage };
    const calls = this.request.forbidTools || !this.request.tools.length ? [] : this.calls();
    return { blocks: [...this.reasoningBlocks(), ...text, ...calls], stop: calls.length ? 'calls' : 'end', usage };
  }

  /** Estimated when the vendor sends none: a limit on spending must still be reached. */
  usage(): Usage {
    if (this.reported) return this.dialect.reportsUsd ? this.reported : { ...this.reported, usd: undefined };
    const images = this.body.match(IMAGE_DATA)?.length ?? 0;
    const written = [this.reasoning, this.tags.thought, this.text, ...this.drafts.map(({ json }) => json)];
    const input = tokensIn(this.body.replace(IMAGE_DATA, '')) + images * IMAGE_TOKENS;
    return { input, cacheRead: 0, cacheWrite: 0, output: tokensIn(written.join('')) };
  }

  private extend(delta: Delta): void {
    this.reasoning += delta.reasoning_content || delta.reasoning;
    this.isRefusal ||= delta.refusal !== '';
    this.show(this.tags.add(delta.content) + delta.refusal);
    for (const detail of delta.reasoning_details) this.addDetail(detail);
    for (const piece of delta.tool_calls) this.addCall(piece);
  }

  private show(text: string): void {
    this.text += text;
    if (text) this.onText(text);
  }

  /** A text comes in pieces with its signature last, and must go back whole. Anything else stays as it came. */
  private addDetail(piece: Record<string, unknown>): void {
    const last = this.details.at(-1);
    const field = /^reasoning\.(text|summary)$/.exec(String(piece.type))?.[1];
    if (field && last && last.type === piece.type && last.index === piece.index && !last.signature) {
      const given = Object.entries(piece).filter(([, value]) => value);
      Object.assign(last, Object.fromEntries(given), { [field]: `${last[field] ?? ''}${piece[field] ?? ''}` });
    } else {
      this.details.push(piece);
    }
  }

  private addCall({ index, id, function: { name, arguments: json } }: CallPiece): void {
    const draft = this.drafts.findLast((each) => index === undefined || each.index === index);
    // Without an index, or with the same one for all, only a name tells that another call begins.
    const isAnother = name && draft?.name && (id ? id !== draft.id : index === undefined);
    if (draft && !isAnother) {
      draft.id ||= id;
      draft.name ||= name;
      draft.json += json;
    } else {
      this.drafts.push({ index, id, name, json });
    }
  }

  /** Arguments that are not JSON stay text, which no tool accepts: the model is told so, and can try again. */
  private calls(): CallBlock[] {
    const earlier = this.request.messages.flatMap((message) => (message.role === 'assistant' ? message.blocks : []));
    const taken = new Set(earlier.flatMap((block) => (block.type === 'call' ? [block.id] : [])));
    return this.drafts
      .filter(({ name }) => name)
      .map(({ id: given, name, json }) => {
        const id = legalId(given) === given && !taken.has(given) ? given : `call_${randomBytes(12).toString('hex')}`;
        taken.add(id);
        return { type: 'call', id, name, input: json.trim() ? (parseJson(json) ?? json) : {} };
      });
  }

  private reasoningBlocks(): AssistantBlock[] {
    const data: Reasoning = { text: this.reasoning, inline: this.tags.thought, details: this.details };
    return data.text || data.inline || data.details.length ? [{ type: 'reasoning', origin: this.origin, data }] : [];
  }
}
