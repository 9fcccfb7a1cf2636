// What becomes of a run whose model cannot be reached. The turn loop retries it, and this says for how long. A repeating
// run waits until its next time is due, a webhook call for as long as it takes, and a one-off for an hour.
import type { ModelWait } from '../../agent/events.ts';
import type { Core } from '../../gateway/core.ts';
import type { Automations } from './automations.ts';
import type { ChatNotes } from './chat-notes.ts';
import type { RunQueue } from './run-queue.ts';
import { notDoneNotice, stillWaitingNotice } from './views.ts';

/** Until then the owner hears nothing of it. */
const PATIENCE_MS = 3_600_000;

interface Dependencies extends Pick<Core, 'outbox'> {
  automations: Automations;
  queue: RunQueue;
  notes: ChatNotes;
}

/** Call after each attempt, in its transaction. */
export function runIsWaiting(
  { automations, queue, outbox, notes }: Dependencies,
  { sessionId, why, wasAnswered }: ModelWait,
): void {
  const automation = automations.byRunningSession(sessionId);
  if (!automation) return;
  const { id, address, trigger, waitingSince, isWaitingTold } = automation;
  const now = Date.now();
  if (waitingSince === null || waitingSince > now || wasAnswered) {
    automations.setWaiting(id, now);
    return;
  }
  if (now - waitingSince < PATIENCE_MS || isWaitingTold) return;
  const isOneOff = trigger.kind === 'once';
  automations.setWaiting(id, isOneOff ? null : waitingSince, !isOneOff);
  if (isOneOff) {
    queue.giveUpIfWaiting(automation);
    queue.keepIfNotDone(automation);
  }
  const message = (isOneOff ? notDoneNotice : stillWaitingNotice)(automation, now - waitingSince, why);
  outbox.send(address, message);
  notes.add(automation, message.text.en);
}
