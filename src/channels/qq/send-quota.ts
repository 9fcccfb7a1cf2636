// What may still be sent to one chat. It is all in the channel's state, so a restart forgets nothing.
import type { QqConfig } from '../../config/schema/channels/qq.ts';
import type { ChannelHost, Receipt } from '../contract.ts';

const MAX_REPLY_WINDOWS = 4;
const MAX_OWN_MESSAGES = 20;
const MAX_REPEATS = 3;
const MAX_SEQUENCE = 65_535;
/** A reply needs time to get there. */
const USABLE_SHARE_OF_WINDOW = 0.95;
/** QQ's settings can change while the gateway is off, so a refused feature is tried again after this time. */
const REFUSAL_LASTS_MS = 86_400_000;

/** What a passive reply names: a message or a press. */
type ReplyTo = { msg_id: string } | { event_id: string };

/** The fields that make a send a passive reply. An active send has none. */
export type ReplyFields = (ReplyTo & { msg_seq: number }) | Record<string, never>;

type Feature = 'active' | 'markdown' | 'buttons' | 'streams';

interface ReplyWindow {
  to: ReplyTo;
  left: number;
  until: number;
  /** How often QQ has refused a new sequence number as used. */
  repeats?: number;
}

interface QuotaState {
  group: boolean;
  /** The open reply windows, newest first. This key and `passage` are stored, so they keep their names. */
  tickets: ReplyWindow[];
  /** Counts across reply windows, so that no number is used twice even if an old event comes again. */
  sequence: number;
  /** The latest send. Without a receipt, nobody knows yet whether it arrived. */
  latest?: { key: string; passage: ReplyFields; receipt?: Receipt };
  activeWorks: boolean;
  refusedAt: Partial<Record<Feature, number>>;
  /** How quotes refer to the bot's latest messages. */
  own: string[];
}

const idOf = (to: ReplyTo | ReplyFields): string | undefined =>
  'msg_id' in to ? to.msg_id : 'event_id' in to ? to.event_id : undefined;

export class SendQuota {
  constructor(
    private readonly state: ChannelHost['state'],
    private readonly config: QqConfig,
    private readonly chat: string,
  ) {}

  /** Ids do not show their kind. A chat that has never been heard from is an owner's own. */
  get path(): string {
    return `/v2/${this.#read().group ? 'groups' : 'users'}/${encodeURIComponent(this.chat)}`;
  }

  get isGroup(): boolean {
    return this.#read().group;
  }

  get repliesLeft(): number {
    return usable(this.#read()).reduce((sum, { left }) => sum + left, 0);
  }

  /** Whether the latest event in a private chat is a message that still has all its replies. */
  get isUnanswered(): boolean {
    const [latest] = this.#read().tickets;
    return !!latest && 'msg_id' in latest.to && latest.left === this.config.directReplies;
  }

  get activeWorks(): boolean {
    return this.#read().activeWorks;
  }

  isRefused(feature: Feature): boolean {
    return Date.now() - (this.#read().refusedAt[feature] ?? 0) < REFUSAL_LASTS_MS;
  }

  isOwnMessage(reference: string): boolean {
    return this.#read().own.includes(reference);
  }

  /** Someone wrote or pressed, `ageMs` ago. An event that comes twice grants nothing more. */
  grant(to: ReplyTo, group: boolean, ageMs: number): void {
    const { directReplies, directReplySeconds, groupReplies, groupReplySeconds } = this.config;
    const [left, seconds] = group ? [groupReplies, groupReplySeconds] : [directReplies, directReplySeconds];
    const until = Date.now() - Math.max(0, ageMs) + seconds * 1000 * USABLE_SHARE_OF_WINDOW;
    this.#change((saved) => {
      saved.group = group;
      if (until < Date.now() || saved.tickets.some((window) => idOf(window.to) === idOf(to))) return;
      saved.tickets = [{ to, left, until }, ...saved.tickets].slice(0, MAX_REPLY_WINDOWS);
    });
  }

  allowActive(group: boolean): void {
    this.#change((saved) => {
      saved.group = group;
      saved.activeWorks = true;
      delete saved.refusedAt.active;
    });
  }

  refuse(feature: Feature): void {
    this.#change((saved) => {
      saved.refusedAt[feature] = Date.now();
      if (feature === 'active') saved.activeWorks = false;
    });
  }

  /** The send with this key, if it was begun before and not refused. */
  earlier(key: string): QuotaState['latest'] {
    const { latest } = this.#read();
    return latest?.key === key ? latest : undefined;
  }

  /**
   * Chooses a reply window for a send, or none for an active message, and stores the choice before the send. A `minor`
   * send uses the window that expires first, which keeps the newest for cards and the answer.
   */
  begin(key: string, minor: boolean): ReplyFields {
    return this.#change((saved) => {
      const window = usable(saved).at(minor ? -1 : 0);
      saved.sequence = (saved.sequence % MAX_SEQUENCE) + 1;
      saved.latest = window && { key, passage: { ...window.to, msg_seq: saved.sequence } };
      return saved.latest?.passage ?? {};
    });
  }

  /**
   * Uses up a reply for a stream or a typing mark, which can answer a message but not a press. It leaves `reserved`
   * replies, unless active messages are known to work.
   */
  takeReply(reserved: number): { msg_id: string; msg_seq: number } | undefined {
    if (!this.activeWorks && this.repliesLeft <= reserved) return undefined;
    return this.#change((saved) => {
      const window = usable(saved).find(({ to }) => 'msg_id' in to);
      if (!window || !('msg_id' in window.to)) return undefined;
      window.left--;
      saved.sequence = (saved.sequence % MAX_SEQUENCE) + 1;
      return { ...window.to, msg_seq: saved.sequence };
    });
  }

  /** QQ refused the stream, so its reply was not used. */
  returnReply(fields: ReplyFields): void {
    this.#change((saved) => {
      const window = windowOf(saved, fields);
      if (window) window.left++;
    });
  }

  accepted(key: string, fields: ReplyFields, receipt: Receipt, reference: string | undefined): void {
    this.#change((saved) => {
      const window = windowOf(saved, fields);
      if (window) window.left--;
      if (!idOf(fields)) saved.activeWorks = true;
      if (reference) saved.own = [reference, ...saved.own].slice(0, MAX_OWN_MESSAGES);
      saved.latest = { key, passage: fields, receipt };
    });
  }

  /** The send certainly did not arrive. Its number may be used up all the same, so the next try gets a new one. */
  abandon(): void {
    this.#change((saved) => delete saved.latest);
  }

  /** A window in which QQ keeps refusing new numbers is given up, so that it cannot stall the chat until it ends. */
  noteRepeat(fields: ReplyFields): void {
    this.#change((saved) => {
      const window = windowOf(saved, fields);
      if (!window) return;
      window.repeats = (window.repeats ?? 0) + 1;
      if (window.repeats >= MAX_REPEATS) window.left = 0;
    });
  }

  /** QQ refused this reply window, or active messages. That overrides the count kept here. */
  close(fields: ReplyFields): void {
    if (!idOf(fields)) this.refuse('active');
    this.#change((saved) => {
      const window = windowOf(saved, fields);
      if (window) window.left = 0;
    });
  }

  get #key(): string {
    return `chat:${this.config.appId}:${this.chat}`;
  }

  #read(): QuotaState {
    const stored = this.state.get(this.#key);
    return stored
      ? JSON.parse(stored)
      : { group: false, tickets: [], sequence: 0, activeWorks: false, refusedAt: {}, own: [] };
  }

  #change<Result>(change: (saved: QuotaState) => Result): Result {
    const saved = this.#read();
    const result = change(saved);
    this.state.set(this.#key, JSON.stringify(saved));
    return result;
  }
}

function usable({ tickets }: QuotaState): ReplyWindow[] {
  return tickets.filter(({ left, until }) => left > 0 && until > Date.now());
}

function windowOf({ tickets }: QuotaState, fields: ReplyFields): ReplyWindow | undefined {
  return tickets.find(({ to }) => idOf(to) === idOf(fields));
}
