import type { Text } from '../i18n/text.ts';
import type { Person } from '../outbox/chats.ts';
import type { Preview } from '../tools/contract.ts';
import type { Grant } from './policy.ts';

/** What a card asks, as data. It is rendered anew for each chat and each state. */
export interface CardContent extends Pick<Preview, 'block' | 'lines'> {
  title: Text;
  /** One line, for lists. */
  subject: string;
  reason?: Text;
  /** The guest on whose behalf it asks. */
  guest?: string;
  /** A line that names who asks, if that is a subtask or another program. */
  from?: Text;
  /** The name of the project that it is about. */
  project?: string;
  place?: { index: number; of: number };
  form: /** `editable` is the text that Edit replaces. The button for `trust` takes the place of that for `narrow`. */
    | { kind: 'approval'; editable?: string; always?: Grant; narrow?: Grant; trust?: Grant }
    | { kind: 'plan'; editable: string }
    | { kind: 'question'; choices: string[] }
    | { kind: 'confirm'; yes: Text; no: Text; view?: string };
}

/** What an owner can say to a card. */
export type Answer =
  | { kind: 'approve' | 'always' | 'allow' | 'trust' }
  | { kind: 'deny'; reason?: string }
  | { kind: 'edit' | 'answer'; text: string };

export type Decision = (Answer & { by: Person }) | { kind: 'expired' | 'void' };

export interface Card {
  id: number;
  code: string;
  sessionId: number;
  /** What is waiting for the decision. The queue stores it and does not use it. */
  about: { kind: 'call' | 'limit' | 'message' | 'live'; id: number };
  content: CardContent;
  state: 'queued' | 'open' | 'closed';
  expiresAt?: number;
  /** The owner who pressed Edit, and whose next message is the correction. */
  editor?: string;
  decision?: Decision;
  closedAt?: number;
}

/** The queue in which the cards of a session and its children come one at a time. */
export function sessionQueue(rootSessionId: number): string {
  return `session:${rootSessionId}`;
}

export function isOffer(form: CardContent['form']): boolean {
  return form.kind === 'confirm' && form.view !== undefined;
}

/** Whether the card offers this answer. Any other answer must be rejected. */
export function offers({ form }: CardContent, answer: Answer['kind']): boolean {
  if (answer === 'deny') return true;
  if (form.kind === 'question') return answer === 'answer';
  if (form.kind === 'plan') return answer === 'approve' || answer === 'edit';
  if (form.kind === 'confirm' || answer === 'approve') return answer === 'approve';
  return {
    always: !!form.always,
    allow: !!form.narrow,
    trust: !!form.trust,
    edit: form.editable !== undefined,
    answer: false,
  }[answer];
}

/** What the decision allowed from then on. */
export function grantOf({ content: { form }, decision }: Card): Grant | undefined {
  if (form.kind !== 'approval') return undefined;
  if (decision?.kind === 'trust') return form.trust;
  return decision?.kind === 'always' ? form.always : decision?.kind === 'allow' ? form.narrow : undefined;
}
