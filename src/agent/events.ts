// What the agent announces. Listeners run at once, in the order in which they were added.
import type { Address } from '../channels/contract.ts';
import type { Text } from '../i18n/text.ts';
import type { Outcome, Turn } from './turns/turns.ts';

/** A task that has ended or cannot go on. */
export interface TurnReport {
  sessionId: number;
  address: Address;
  title: string;
  outcome: Outcome | 'paused';
  workedMs: number;
  usd: number;
  answer: string;
  /** Nobody was watching it. If it is done and `answer` is empty, it had nothing to report. */
  unattended: boolean;
}

/** A task whose model cannot be reached, and which will try again. */
export interface ModelWait {
  /** The task's own session, also when it is a subtask that waits. */
  sessionId: number;
  /** This wait has just begun, in a task that the model had answered before. */
  wasAnswered: boolean;
  /** Markdown. */
  why: Text;
}

export interface AgentEvents {
  /** Something stored about a session has changed, and has been committed. */
  wake: [sessionId: number];
  /** In the transaction that ends or pauses a task. Subtasks and other side turns are not reported. */
  turnReported: [TurnReport];
  /** In the transaction that plans a retry, after each attempt. */
  turnWaiting: [ModelWait];
  /** In the transaction that ends a turn of any kind, after its report. */
  turnEnded: [Turn];
  /** A chat should show that the bot is typing. It repeats while the turn works. */
  typing: [Address];
  /** The text of a reply that is still being written has changed. */
  draftChanged: [];
}
