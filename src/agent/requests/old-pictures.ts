// Every request carries the pictures in its history, at megabytes each time. So those of earlier turns leave it, and a note
// says how to see them again. They leave in batches, because each change to the history empties the prompt cache.
import { notice } from '../blocks.ts';
import { imagesIn, type UserBlock } from '../models/contract.ts';
import type { AgentServices } from '../services.ts';
import type { Entry } from '../sessions/history.ts';
import type { Turn } from '../turns/turns.ts';

export const RECALL_PICTURE = 'recall_picture';

/** When earlier turns hold more than the first, the latest pictures that fit in the second stay. In base64 characters. */
const [MAX_LENGTH, KEPT_LENGTH] = [3_500_000, 1_500_000];
/** A small picture costs tokens too, so it counts as this long. */
const MIN_LENGTH = MAX_LENGTH / 20;

function lengthOf({ blocks }: Entry): number {
  return blocks.flatMap(imagesIn).reduce((sum, { base64 }) => sum + Math.max(base64.length, MIN_LENGTH), 0);
}

/** The entries whose pictures should leave now. */
function entriesToThin(earlier: Entry[]): Entry[] {
  let left = earlier.reduce((sum, entry) => sum + lengthOf(entry), 0);
  if (left <= MAX_LENGTH) return [];
  return earlier.filter((entry) => {
    const leaves = left > KEPT_LENGTH && lengthOf(entry) > 0;
    left -= lengthOf(entry);
    return leaves;
  });
}

/** Each block keeps its place, by which a withheld one is known. */
function withoutPictures(entryId: number, blocks: readonly UserBlock[]): UserBlock[] {
  return blocks.map((block, index) => {
    if (imagesIn(block).length === 0) return block;
    const note = `An older picture is left out here. ${RECALL_PICTURE} {"id":"${entryId}.${index}"} shows it again.`;
    return block.type === 'result' ? { ...block, text: `${block.text}\n[${note}]`, images: [] } : notice(note);
  });
}

/** What the model is sent in this turn, once any old pictures have left. */
export function contextFor({ db, history }: Pick<AgentServices, 'db' | 'history'>, turn: Turn): Entry[] {
  const context = history.context(turn.sessionId);
  // A child's earlier entries are its parent's, and the parent's requests must not change.
  if (turn.sessionId !== turn.rootSessionId) return context;
  const leaving = entriesToThin(context.filter(({ turnId }) => turnId !== turn.id));
  if (leaving.length === 0) return context;
  db.transaction(() => {
    for (const { id, role, blocks } of leaving)
      if (role === 'user') history.sendInPlace(id, withoutPictures(id, blocks));
    // Signed reasoning is bound to all that came before it.
    history.beginEpoch(turn.sessionId);
  });
  return history.context(turn.sessionId);
}
