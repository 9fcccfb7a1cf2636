// Finds which blocks of a history a provider refuses, and what the model reads in their place. No provider names the
// block, so the request is tried again without some of them.
import { NOTICE_TAG, notice } from '../blocks.ts';
import type { AssistantBlock, UserBlock } from '../models/contract.ts';
import type { Entry } from '../sessions/history.ts';
import { outputIn } from '../stored-blocks.ts';

/** After this many requests, the smallest set that was accepted is used. */
const MAX_TRIALS = 16;
const WIDENING = 4;

const WHY = "the model's provider refused it for its content. The person has been told.";
const RESULT_NOTE = `[Withheld: this call has ended, but its result cannot be shown, because ${WHY} Do not fetch the same content again. Use another source, or say what is missing.]`;

export interface BlockPlace {
  entryId: number;
  index: number;
}

export interface Suspect extends BlockPlace {
  kind: 'output' | 'message' | 'picture' | 'reply' | 'context';
  /** It came after the last reply, so no request that held it has been accepted. */
  isNew: boolean;
  turnId: number;
  /** For a result, the tool that gave it. */
  tool?: string;
  text: string;
}

function kindOf(role: Entry['role'], block: UserBlock | AssistantBlock): Suspect['kind'] {
  if (role === 'assistant') return 'reply';
  if (block.type === 'image') return 'picture';
  if (block.type !== 'text' || outputIn(block.text) !== undefined) return 'output';
  return block.text.startsWith(`<${NOTICE_TAG}>`) ? 'context' : 'message';
}

/** The likeliest first: what is new, then the rest from the latest back. Within each, outside text before a person's. */
export function suspectsIn(entries: Entry[]): Suspect[] {
  const lastReply = entries.findLastIndex(({ role, blocks }) => role === 'assistant' && blocks.length > 0);
  const tools = new Map<string, string>();
  const suspects = entries.flatMap((entry, at) =>
    entry.blocks.flatMap((block, index): Suspect[] => {
      if (block.type === 'reasoning') return [];
      if (block.type === 'call') tools.set(block.id, block.name);
      const tool = block.type === 'result' ? tools.get(block.callId) : undefined;
      const text = 'text' in block ? block.text : '';
      const { id: entryId, turnId, role } = entry;
      return [{ entryId, index, turnId, kind: kindOf(role, block), isNew: at > lastReply, tool, text }];
    }),
  );
  const order: Suspect['kind'][] = ['output', 'picture', 'message', 'reply', 'context'];
  const rank = ({ kind, isNew }: Suspect): number => order.indexOf(kind) + (isNew ? 0 : order.length);
  return suspects.reverse().sort((a, b) => rank(a) - rank(b));
}

/** The entries with a note in each of these places. Calls keep their results. */
export function withNotes(entries: Entry[], places: readonly BlockPlace[]): Entry[] {
  const byEntry = new Map<number, Set<number>>();
  for (const { entryId, index } of places) byEntry.set(entryId, (byEntry.get(entryId) ?? new Set<number>()).add(index));
  return entries.map((entry): Entry => {
    const indexes = byEntry.get(entry.id);
    if (!indexes) return entry;
    return entry.role === 'user'
      ? { ...entry, blocks: entry.blocks.map((block, index) => (indexes.has(index) ? userNote(block) : block)) }
      : { ...entry, blocks: entry.blocks.map((block, index) => (indexes.has(index) ? replyNote(block) : block)) };
  });
}

function userNote(block: UserBlock): UserBlock {
  if (block.type === 'result') return { ...block, text: RESULT_NOTE, images: [] };
  return notice(`${block.type === 'image' ? 'A picture' : 'A text'} is withheld here, because ${WHY}`);
}

function replyNote(block: AssistantBlock): AssistantBlock {
  return block.type === 'call' ? { ...block, input: {} } : { type: 'text', text: '[withheld]' };
}

/**
 * Finds a set of suspects without which the request is accepted, and none of which can go back. `tryWithout` resolves
 * to nothing for a refusal. When the first suspect is the cause, that takes one request. Resolves to nothing if the
 * request is refused even without all of them. If the requests run out first, the set is not exact, and the last
 * request tries to give back the `precious` ones.
 */
export async function findRefused<Item, Result>(
  suspects: readonly Item[],
  tryWithout: (items: Item[]) => Promise<Result | undefined>,
  precious: readonly Item[] = [],
): Promise<{ refused: Item[]; result: Result; isExact: boolean } | undefined> {
  const found: Item[] = [];
  let best: { refused: Item[]; result: Result } | undefined;
  let trials = 0;
  const isEnough = async (count: number, spared: readonly Item[] = []): Promise<boolean> => {
    const refused = [...found, ...suspects.slice(0, count).filter((item) => !spared.includes(item))];
    const result = await tryWithout(refused);
    trials++;
    if (result !== undefined) best = { refused, result };
    return result !== undefined;
  };

  // Leaving out the first `tooFew` is refused, and leaving out the first `enough` is accepted.
  let tooFew = 0;
  let enough = 1;
  while (!suspects.length || !(await isEnough(enough))) {
    if (enough >= suspects.length) return undefined;
    tooFew = enough;
    enough = Math.min(suspects.length, enough * WIDENING);
  }
  while (trials < MAX_TRIALS - 1) {
    if (enough - tooFew > 1) {
      const middle = Math.floor((tooFew + enough) / 2);
      if (await isEnough(middle)) enough = middle;
      else tooFew = middle;
      continue;
    }
    // The last of them is a cause. Any other lies before it.
    found.push(...suspects.slice(tooFew, enough));
    enough = tooFew;
    tooFew = 0;
    if (enough === 0 || (await isEnough(0))) return best && { ...best, isExact: true };
  }
  if (suspects.slice(0, enough).some((item) => precious.includes(item))) await isEnough(enough, precious);
  return best && { ...best, isExact: false };
}
