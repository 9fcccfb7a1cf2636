// Builds a reply from the events of the Responses API. Each item can come three times: in deltas, when it is done, and
// in the last event. Relays leave out any of the three.
import { callFinisher, isWhole } from '../../calls.ts';
import type { AssistantBlock, ModelError, ModelReply, ModelRequest, Usage } from '../../contract.ts';
import { errorIn } from '../../error-body.ts';
import { type ErrorPatterns, unfinished, unreadable } from '../../errors.ts';
import { textBlocks } from '../../history.ts';
import { stopOf } from '../../stop-reasons.ts';
import type { ReplyReader } from '../../stream.ts';
import { estimatedUsage } from '../../tokens.ts';
import { eventTypeOf, SILENT_PATIENCE } from '../../wire.ts';
import {
  eventSchema,
  type Item,
  NEEDED_EVENTS,
  type ResponseEvent,
  responseSchema,
  type WireResponse,
} from './events.ts';
import type { Replay } from './request.ts';

interface Asked {
  request: ModelRequest;
  body: string;
  origin: string;
  errors: ErrorPatterns | undefined;
}

/** An item as far as it has come. `raw` is there once the server has sent all of it. */
type Draft = Omit<Item, 'raw'> & { index: number | undefined; raw?: Item['raw'] };

const BLANK = { id: '', call_id: '', name: '', status: '', json: '', text: '', isRefusal: false };

export class ResponseReader implements ReplyReader {
  isDone = false;
  received = 0;
  private hasBegun = false;
  private last: WireResponse | undefined;
  private drafts: Draft[] = [];

  constructor(
    private readonly asked: Asked,
    private readonly onText: (delta: string) => void,
  ) {}

  /** The first event comes at once. After it, only the writing of a message is sure to be steady. */
  get patience(): number {
    const draft = this.drafts.at(-1);
    return !this.hasBegun || (draft?.type === 'message' && !draft.raw) ? 1 : SILENT_PATIENCE;
  }

  add(data: unknown): void {
    const type = eventTypeOf(data);
    this.hasBegun ||= type.startsWith('response.');
    if (type.endsWith('.delta') || type.includes('.output_item.')) this.received++;
    if (!NEEDED_EVENTS.test(type)) return;
    const event = eventSchema.safeParse(data).data;
    if (!event) throw unreadable(`a ${type} event of an unknown shape`);
    const { item, response, output_index: index } = event;
    if (response) this.end({ ...response, status: response.status || type.slice('response.'.length) });
    else if (item && type.endsWith('.added')) this.drafts.push({ ...item, index, raw: undefined });
    else if (item) this.finishItem(item, index);
    else this.extend(event);
  }

  addWhole(body: unknown): boolean {
    const response = responseSchema.safeParse(body).data;
    if (!response?.output) return false;
    this.hasBegun = true;
    this.end(response);
    return true;
  }

  markDone(): void {
    this.isDone = true;
  }

  reply(): ModelReply | undefined {
    const { last, drafts } = this;
    if (!last || last.status === 'failed') return undefined;
    const usage = this.usage();
    const isCut = last.status === 'incomplete' || drafts.some(({ status }) => status === 'incomplete');
    const isRefusal =
      drafts.some((each) => each.isRefusal) || stopOf(last.incomplete_details?.reason ?? '') === 'refusal';
    if (isCut || isRefusal) {
      return { blocks: drafts.flatMap(({ text }) => textBlocks(text)), stop: isRefusal ? 'refusal' : 'cut', usage };
    }
    const calls = drafts.filter(({ type }) => type === 'function_call');
    if (last.status !== 'completed' || calls.some((call) => !call.raw && !isWhole(call))) return undefined;

    const finishCall = callFinisher(this.asked.request);
    const blocks = drafts.flatMap((draft): AssistantBlock[] =>
      draft.type === 'function_call' ? [finishCall({ ...draft, id: draft.call_id })] : textBlocks(draft.text),
    );
    return { blocks: [...this.reasoningBlocks(), ...blocks], stop: calls.length ? 'calls' : 'end', usage };
  }

  whyUnfinished(): ModelError {
    return errorIn({ error: this.last?.error }, this.asked.errors) ?? unfinished(this.last?.status);
  }

  spent(): Usage | undefined {
    return this.hasBegun ? this.usage() : undefined;
  }

  private usage(): Usage {
    const written = this.drafts.map(({ text, json }) => text + json);
    return this.last?.usage ?? estimatedUsage(this.asked.body, written.join(''));
  }

  private openDraft(type: string, index: number | undefined): Draft | undefined {
    return this.drafts.findLast(
      (each) => !each.raw && each.type === type && (index === undefined || each.index === index),
    );
  }

  private extend({ type, output_index: index, delta }: ResponseEvent): void {
    const kind = type.includes('function_call') ? 'function_call' : 'message';
    let draft = this.openDraft(kind, index);
    if (!draft) {
      draft = { ...BLANK, type: kind, index };
      this.drafts.push(draft);
    }
    if (kind === 'function_call') draft.json += delta;
    else draft.text += delta;
    draft.isRefusal ||= type.includes('refusal');
    if (kind === 'message' && delta) this.onText(delta);
  }

  private finishItem(item: Item, index: number | undefined): void {
    const draft = this.openDraft(item.type, index);
    if (draft) complete(draft, item);
    else this.drafts.push({ ...item, index });
  }

  /** Where ids do not match, the nth item of a type in the last event is the nth draft of that type. */
  private end(response: WireResponse): void {
    this.last = response;
    this.isDone = true;
    const ids = new Set(response.output?.flatMap(({ id }) => id || []));
    const unmatched = [...this.drafts];
    const listed = (response.output ?? []).map((item, index): Draft => {
      const at = unmatched.findIndex(({ type, id }) => type === item.type && (id === item.id || !ids.has(id)));
      const draft = at < 0 ? undefined : unmatched.splice(at, 1)[0];
      if (!draft) return { ...item, index };
      // Azure gives the encrypted reasoning only here.
      if (!draft.raw || (draft.type === 'reasoning' && !draft.raw.encrypted_content)) complete(draft, item);
      return draft;
    });
    this.drafts = unmatched.length ? [...new Set([...this.drafts, ...listed])] : listed;
  }

  /** Items can go back only all together, and only with reasoning that the server does not have to look up. */
  private reasoningBlocks(): AssistantBlock[] {
    const items = this.drafts.flatMap(({ raw }) =>
      raw && (raw.type !== 'reasoning' || raw.encrypted_content) ? [raw] : [],
    );
    const data: Replay = { items };
    return items.length && items.length === this.drafts.length
      ? [{ type: 'reasoning', origin: this.asked.origin, data }]
      : [];
  }
}

/** An item that says less than its deltas did is not believed. */
function complete(draft: Draft, item: Item): void {
  const isShorter = item.text.length < draft.text.trim().length || (!item.json && draft.json !== '');
  if (!isShorter) Object.assign(draft, item);
}
