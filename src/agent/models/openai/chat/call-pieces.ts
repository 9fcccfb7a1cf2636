// Joins the pieces of streamed calls. Relays drop or repeat the index, the id and the name, so none is trusted alone.
import { type CallDraft, isWhole } from '../../calls.ts';
import type { CallPiece } from './chunks.ts';

export interface ChatCall extends CallDraft {
  index: number | undefined;
  /** Gemini's. */
  signature: string;
}

export class CallPieces {
  readonly #drafts: ChatCall[] = [];

  add({ index, id, function: { name, arguments: json }, extra_content: signature }: CallPiece): void {
    const sameIndex = this.#drafts.filter((each) => index === undefined || each.index === index);
    const draft = sameIndex.findLast((each) => id && each.id === id) ?? sameIndex.at(-1);
    const isAnotherId = id && draft?.id && id !== draft.id;
    if (!draft || (name && draft.name && (isAnotherId || name !== draft.name || isWhole(draft)))) {
      this.#drafts.push({ index, id, name, json, signature });
      return;
    }
    draft.id ||= id;
    draft.name ||= name;
    draft.signature ||= signature;
    // Some servers open a call with an empty object, and then stream the real arguments.
    draft.json = draft.json === '{}' && json.startsWith('{') ? json : draft.json + json;
  }

  /** Without the empty pieces, and without a closing piece that only repeats its call. */
  all(): ChatCall[] {
    return this.#drafts.filter(({ index, id, name, json }, at) => {
      const before = this.#drafts.slice(0, at).findLast((each) => each.index === index);
      const isRepeat = before?.name === name && (id ? id === before.id && (!json || json === before.json) : !json);
      return (name || json) && !isRepeat;
    });
  }
}
