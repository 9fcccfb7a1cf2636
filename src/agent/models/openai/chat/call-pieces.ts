// Joins the pieces of streamed calls. Relays drop or repeat the index, the id and the name, so none is trusted alone.
import { type CallDraft, isWhole } from '../../calls.ts';
import type { CallPiece } from './chunks.ts';

export interface ChatCall extends CallDraft {
  index: number | undefined;
  /** Gemini's. */
  signature: string;
  /** Its name came with more than one piece. */
  repeatsName?: boolean;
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
    draft.repeatsName ||= !!name && name === draft.name;
    draft.id ||= id;
    draft.name ||= name;
    draft.signature ||= signature;
    // Some servers open a call with an empty object, and then stream the real arguments.
    draft.json = draft.json === '{}' && json.startsWith('{') ? json : draft.json + json;
  }

  /** Without the empty pieces, and without a closing piece that only repeats its call. */
  all(): ChatCall[] {
    return this.#drafts.filter((draft, at) => {
      const before = this.#drafts.slice(0, at).findLast(({ index }) => index === draft.index);
      return (draft.name || draft.json) && !(before && isRepeat(draft, before));
    });
  }
}

/** In doubt it is a call of its own: a needless call shows in its result, and a lost one shows nowhere. */
function isRepeat({ id, name, json }: ChatCall, before: ChatCall): boolean {
  if (name !== before.name || (json && json !== before.json)) return false;
  // A server that gives ids gives each call its own.
  if (before.id) return !id || id === before.id;
  return !id && !json && !!before.repeatsName;
}
