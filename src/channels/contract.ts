// A channel only receives and sends. Splitting, ordering, retries and typed answers are written once, in the core.
import type { Logger } from 'pino';
import { Problem } from '../i18n/problem.ts';
import type { Text } from '../i18n/text.ts';

/** The console's channel. It shows every session, whichever chat that answers in. */
export const WEB = 'web';

/** Where a message goes. Plain data, so that it survives a restart. */
export interface Address {
  /** The key of the channel, or of any other carrier. */
  channel: string;
  chat: string;
  /** A topic or thread, which has a session of its own. */
  thread?: string;
}

export interface Sender {
  id: string;
  name: string;
  /** The platform's language tag for this person, if it has one. */
  language?: string;
}

/** A message's position in its chat. It tells whether an answer was written after its card arrived. */
export interface Moment {
  /** The message's number, only where the platform numbers a chat's messages in order. */
  order?: number;
  /** The platform's own clock, in milliseconds. */
  time: number;
}

/** A file that has not been downloaded: nothing is fetched until the sender is admitted. */
export interface Attachment {
  kind: 'image' | 'voice' | 'file';
  /** As the sender gave it. The core makes it safe. */
  name: string;
  /** Whatever `download` needs. */
  ref: string;
}

/** What a message says and carries. */
export interface Content {
  text: string;
  attachments: Attachment[];
}

interface EventBase {
  /** The platform's id, unique within the channel for ever. A repeat is dropped. */
  id: string;
  address: Address;
  /** Whether only this person and the bot are in the chat. */
  direct: boolean;
  sender: Sender;
}

export interface InboundMessage extends EventBase {
  kind: 'message';
  /** Without the mention of the bot, and `/command@bot` as `/command`. */
  text: string;
  attachments: Attachment[];
  quote?: Content;
  /** Direct, a mention of the bot, a reply to it, or a command that is not for another bot. */
  addressed: boolean;
  /** More of the same message may follow: an item of an album, or a piece of a long paste. */
  partial?: boolean;
  /** For a file that cannot have a caption: how long to wait for the message that says what to do with it. */
  captionWaitMs?: number;
  moment: Moment;
}

/** An adapter starts text that the sender forwarded or shared with one of these labels, at the start of a line. */
const FORWARDED_LABEL = /^\[(Forwarded |Card\]|Link\]|Poll:|Location:|Contact:)/m;

/** The part of a message's text that its sender wrote. */
export function ownWords(text: string): string {
  return text.slice(0, FORWARDED_LABEL.exec(text)?.index);
}

export interface InboundPress extends EventBase {
  kind: 'press';
  /** The `command` of the button. */
  command: string;
  /** The message that carried the button. */
  messageId?: string;
  /** Whatever `acknowledge` needs. */
  ref: string;
}

export type InboundEvent = InboundMessage | InboundPress;

/** The sender edited or recalled a message. It is ignored unless that message was received. */
export interface Amendment {
  kind: 'amendment';
  channel: string;
  /** The `id` of the message's event. */
  id: string;
  /** What the message says now, in the form of `InboundMessage.text`. Absent if it was recalled. */
  text?: string;
  /** The time of an edit, as the platform writes it. It tells a repeated event from a new edit. */
  editedAt?: string;
}

export type Received = InboundEvent | Amendment;

/** Every platform's button can carry this much. */
export const MAX_COMMAND_BYTES = 64;

/** A press means exactly what typing its command means, so every button has a typed form. */
export interface Button {
  label: string;
  /** At most ten characters, where cutting the label would change its meaning. */
  short?: string;
  command: string;
  style?: 'success' | 'danger';
}

/** Only a card has a styled button. */
export function isCard(buttons: Pick<Button, 'style'>[][]): boolean {
  return buttons.flat().some(({ style }) => style);
}

/** One piece of Markdown that the core has already cut to size. */
export interface TextPart {
  kind: 'text';
  markdown: string;
  /** In rows. An edit without them removes them. */
  buttons?: Button[][];
  /** Must not ring the phone. */
  silent?: boolean;
  /** Will be edited again and again, and perhaps removed. */
  progress?: boolean;
  /** The platform refused the formatting: send the same words with none. */
  unformatted?: boolean;
}

export interface FilePart {
  kind: 'file';
  name: string;
  data: Buffer;
  /** Show it inline if the platform can. */
  image: boolean;
}

export type Part = TextPart | FilePart;

export interface Receipt {
  messageId: string;
  moment: Moment;
  /** Why it may not have arrived, although it was accepted. It is not sent again. */
  doubt?: Text;
  /** Set by the outbox where `messageId` names no message, but a draft or a reaction. */
  hint?: 'draft' | 'reaction';
}

export type SendFailure =
  /** A rate limit, an outage or a lost connection. */
  | 'retry'
  /** Nothing can be sent here until the person writes again. */
  | 'hold'
  /** The platform refused the markup or the buttons. */
  | 'format'
  /** The credentials are wrong or dead. */
  | 'sign-in'
  /** The thread is deleted or closed, so its chat gets the message. Only for a thread that the whole chat could read. */
  | 'thread-gone'
  | 'permanent';

/**
 * Every failed send is reported as this error. Any other error is treated as a bug, and is retried only a few times.
 */
export class SendError extends Problem {
  /** The request went out, and only its answer is missing. */
  mayHaveArrived = false;
  /** Limits the tries after a `retry`, for a refusal that may never end. */
  maxTries?: number;
  /** The platform's own code for a refusal. It goes into the report of a live check. */
  code?: number | string;

  constructor(
    readonly failure: SendFailure,
    text: Text,
    readonly retryAfterMs?: number,
  ) {
    super(text);
  }

  withCode(code: number | string | undefined): this {
    this.code = code;
    return this;
  }
}

export interface Limits {
  /** The most that `measure` may return for one part. */
  length: number;
  /** 0 where files cannot be sent. */
  fileBytes: number;
  buttons: boolean;
  /** Buttons may fail to show or to work without a refusal, so their commands are printed too. */
  printCommands?: boolean;
  /** A rate limit that the outbox keeps to. Set it where exceeding the limit costs more than a short wait. */
  pace?: { sends: number; perMs: number };
  /**
   * For a platform with a send quota: how many more sends it accepts before the person writes again. At 0, `send` fails
   * with `hold`.
   */
  sendsLeft?: number;
  /** Every send has a cost, such as a monthly quota or the risk of a ban, so none is spent on progress. */
  costlySends?: boolean;
  /** The least time between two updates of a progress message or, under a send quota, between two remarks. */
  progressGapMs: number;
  /** The least time between two frames of a draft. Absent where the carrier's `drafts` cannot be used. */
  draftGapMs?: number;
}

/** A draft or a reaction goes ahead of the answer, so a request for one gives up after this long. */
export const HINT_DEADLINE_MS = 5000;

/**
 * The platform's own way to show a reply while it is written. The finished reply is sent as usual, and `send` may
 * then complete the draft in place of a new message. Failures are ignored, and nothing is retried.
 */
export interface Drafts {
  /** `markdown` is the whole text so far, or its end if it is too long for one message. */
  show(address: Address, id: string, markdown: string): Promise<void>;
  /** Called after the reply has been sent, or if there will be none. */
  end(address: Address, id: string): Promise<void>;
}

/** Marks a message as heard, where there is no `typing`. Failures are ignored, and nothing is retried. */
export interface Reactions {
  /** Resolves to whatever `remove` needs. */
  add(address: Address, eventId: string): Promise<string>;
  remove(address: Address, ref: string): Promise<void>;
}

/** The sending half of a channel. A group robot is only this. Every method rejects with a `SendError`. */
export interface Carrier {
  limits(address: Address): Limits;
  /** The length of this Markdown once rendered, in the platform's own unit. */
  measure(markdown: string): number;
  /** For a platform on which commands are typed in another way: rewrites those in one of the gateway's own texts. */
  respellCommands?(markdown: string): string;
  /** Resolves only when the platform has accepted it. `key` is the same on every retry of the same part. */
  send(address: Address, part: Part, key: string): Promise<Receipt>;
  /** An edit that changes nothing succeeds. */
  edit?(address: Address, messageId: string, part: TextPart): Promise<void>;
  remove?(address: Address, messageId: string): Promise<void>;
  /** Shows that work is under way, for about five seconds. */
  typing?(address: Address): Promise<void>;
  drafts?: Drafts;
  reactions?: Reactions;
}

export type Health = { state: 'connecting' | 'up' } | { state: 'down'; reason: Text };

/** What the gateway gives a channel. */
export interface ChannelHost {
  /** Resolves once the events are on the disk. Only then move the platform's cursor, or acknowledge. */
  receive(events: Received[]): Promise<void>;
  /** Reports whether the channel can receive now. Reporting the same state again is harmless. */
  report(health: Health): void;
  /** Says that what was held for this address can be sent now, although nobody wrote. */
  release(address: Address): void;
  /** Strings that outlive a restart, such as a cursor. */
  state: { get(key: string): string | undefined; set(key: string, value: string): void };
  /** The commands, for a platform that shows a menu. */
  menu: readonly { name: string; summary: Text }[];
  /** Whether this text is one of the gateway's commands, for a platform on which they are typed in another way. */
  isCommand(text: string): boolean;
  /** Shows something to the person at this machine. On a terminal, and nowhere else, `secret` is shown in its place. */
  announce(text: Text, secret?: Text): void;
  /** The gateway's home, where add-ons are installed. */
  home: string;
  log: Logger;
}

/** For a platform that tells a file's name only when it is fetched. */
export interface NamedFile {
  name?: string;
  data: Buffer;
}

export interface PressResponse {
  /** For the presser alone: why the press did nothing. */
  toast?: string;
  /** What the pressed message should now show, for a platform that changes it only in answer to a press. */
  shows?: TextPart;
}

export interface Channel extends Carrier {
  /** The channel uses a real person's account, so that person's friends must never get an automatic reply. */
  personal?: boolean;
  /** Receives until `signal` aborts, reconnecting by itself. It never waits for the agent. */
  run(signal: AbortSignal): Promise<void>;
  /** Rejects with a `SendError`: `retry` is tried again, and any other is told to the sender. */
  download?(attachment: Attachment, signal: AbortSignal): Promise<Buffer | NamedFile>;
  /** Called once for every press, as soon as it is stored. Resolves to whether `toast` was shown; if not, the core sends it. */
  acknowledge?(press: InboundPress, response: PressResponse): Promise<boolean>;
  /** Offers the title of a thread's session, after each task. A name that a person chose must stay. */
  nameThread?(address: Address, title: string): Promise<void>;
}
