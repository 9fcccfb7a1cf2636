// Builds a reply from the chunks of a stream.
import { callFinisher, isWhole } from '../../calls.ts';
import type { Dialect } from '../../catalogue/vendors.ts';
import type { AssistantBlock, ModelError, ModelReply, ModelRequest, Usage } from '../../contract.ts';
import { unfinished, unreadable } from '../../errors.ts';
import { textBlocks } from '../../history.ts';
import { stopOf } from '../../stop-reasons.ts';
import type { ReplyReader } from '../../stream.ts';
import { estimatedUsage } from '../../tokens.ts';
import { SILENT_PATIENCE } from '../../wire.ts';
import { CallPieces, type ChatCall } from './call-pieces.ts';
import { chunkSchema, type Delta } from './chunks.ts';
import type { Reasoning } from './history.ts';
import { isTagInTask, splitAtLoneClose, ThinkTags } from './think-tags.ts';

interface Asked {
  request: ModelRequest;
  dialect: Dialect;
  body: string;
  origin: string;
  /** The text may open with unmarked reasoning, so it is not shown as it streams. */
  thinksAloud: boolean;
}

export class ChatReader implements ReplyReader {
  isDone = false;
  received = 0;
  /** Whether the finished text opened with reasoning that had only a closing tag. */
  thoughtAloud = false;
  private hasBegun = false;
  private finishReason = '';
  private text = '';
  private reasoning = '';
  private isRefusal = false;
  private reported: Usage | undefined;
  /** The reply in one piece. Some servers send it in place of deltas, and others as well as them. */
  private whole: Delta | undefined;
  private readonly details: Record<string, unknown>[] = [];
  private readonly calls = new CallPieces();
  private readonly tags = new ThinkTags();

  constructor(
    private readonly asked: Asked,
    private readonly onText: (delta: string) => void,
  ) {}

  get patience(): number {
    return this.asked.dialect.worksSilently ? SILENT_PATIENCE : 1;
  }

  add(event: unknown): void {
    if (typeof event !== 'object' || event === null) return;
    const { data: chunk, error } = chunkSchema.safeParse(event);
    if (!chunk) throw unreadable(`${error.issues[0]?.path.join('.') || 'a chunk'} of an unknown shape`);
    const choice = chunk.choices?.[0];
    const before = this.received;
    this.hasBegun = true;
    this.reported = chunk.usage ?? choice?.usage ?? this.reported;
    this.whole = choice?.message ?? this.whole;
    if (choice?.delta) this.extend(choice.delta);
    // If more content follows, the model had not finished after all.
    const isVoid = this.received > before && stopOf(this.finishReason) === 'end';
    this.finishReason = choice?.finish_reason || (isVoid ? '' : this.finishReason);
  }

  addWhole(body: unknown): boolean {
    if (typeof body !== 'object' || body === null || !('choices' in body)) return false;
    this.add(body);
    this.markDone();
    return true;
  }

  markDone(): void {
    this.isDone = true;
  }

  reply(): ModelReply | undefined {
    const stop = this.finishReason ? stopOf(this.finishReason) : this.isDone && 'end';
    if (!stop) return undefined;
    this.show(this.tags.end());
    this.fillFromWhole();
    const drafts = this.calls.all();
    const last = drafts.at(-1);
    // A relay may send [DONE] after its own source broke off.
    if (!this.finishReason && (last ? last.json && !isWhole(last) : !this.text)) return undefined;

    const { request, thinksAloud } = this.asked;
    const mayHoldThought = !this.tags.thought && (thinksAloud || !isTagInTask(request.messages));
    const lone = mayHoldThought ? splitAtLoneClose(this.text, this.reasoning !== '', !!last) : undefined;
    this.thoughtAloud = !!lone?.thought.trim();
    // A model that says it has finished, and gave nothing else, began its answer with the tag.
    const unclosed = stop === 'end' && !last ? this.tags.unclosed : '';
    const [text, usage] = [textBlocks(unclosed || (lone?.answer ?? this.text)), this.usage()];
    if (stop !== 'end' || this.isRefusal) return { blocks: text, stop: this.isRefusal ? 'refusal' : stop, usage };
    const made = request.forbidTools || !request.tools.length ? [] : drafts;
    const reasoning = this.reasoningBlocks(unclosed ? '' : (lone?.thought ?? this.tags.thought), made);
    const blocks = [...reasoning, ...text, ...made.map(callFinisher(request))];
    return { blocks, stop: made.length ? 'calls' : 'end', usage };
  }

  whyUnfinished(): ModelError {
    return unfinished(this.finishReason);
  }

  spent(): Usage | undefined {
    return this.hasBegun ? this.usage() : undefined;
  }

  private usage(): Usage {
    const { dialect, body } = this.asked;
    if (this.reported) return dialect.reportsUsd ? this.reported : { ...this.reported, usd: undefined };
    const written = [this.reasoning, this.tags.thought, this.text, ...this.calls.all().map(({ json }) => json)];
    return estimatedUsage(body, written.join(''));
  }

  private extend(delta: Delta): void {
    const { content, refusal, reasoning_details, tool_calls } = delta;
    const thought = delta.reasoning_content || delta.reasoning || content.thought;
    this.reasoning += thought;
    this.isRefusal ||= refusal !== '';
    this.show(this.tags.add(content.text) + refusal);
    for (const detail of reasoning_details) this.addDetail(detail);
    for (const piece of tool_calls) this.calls.add(piece);
    const written = tool_calls.map(({ function: { name, arguments: json } }) => name + json).join('');
    this.received += (thought + content.text + refusal + written).length + reasoning_details.length;
  }

  /** Takes from the whole message whatever was not streamed. */
  private fillFromWhole(): void {
    const { whole, text, reasoning } = this;
    if (!whole) return;
    this.extend({
      ...whole,
      ...(text && { content: { text: '', thought: '' }, refusal: '' }),
      ...(reasoning && { reasoning_content: '', reasoning: '', reasoning_details: [] }),
      tool_calls: this.calls.all().length ? [] : whole.tool_calls.map((call, index) => ({ ...call, index })),
    });
    this.show(this.tags.end());
  }

  private show(text: string): void {
    this.text += text;
    if (text && !this.asked.thinksAloud) this.onText(text);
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

  private reasoningBlocks(inline: string, calls: ChatCall[]): AssistantBlock[] {
    const signatures = calls.some(({ signature }) => signature) ? calls.map(({ signature }) => signature) : undefined;
    const data: Reasoning = { text: this.reasoning, inline, details: this.details, ...(signatures && { signatures }) };
    const isEmpty = !data.text && !inline && !data.details.length && !signatures;
    return isEmpty ? [] : [{ type: 'reasoning', origin: this.asked.origin, data }];
  }
}
