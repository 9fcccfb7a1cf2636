// What may still be sent to one chat. It is all in the channel's state, so a restart forgets nothing.
import type { QqConfig } from '../../config/schema/channels/qq.ts';
import type { ChannelHost, Receipt } from '../contract.ts';

const MAX_TICKETS = 4;
const MAX_OWN_MESSAGES = 20;
const MAX_SEQUENCE = 65_535;
/** A reply needs time to get there. */
const USABLE_SHARE_OF_WINDOW = 0.95;
/** A switch can be turned while the gateway is off, so what was refused is tried again after this. */
const REFUSAL_LASTS_MS = 86_400_000;

/** What a passive reply names: a message or a press. */
type ReplyTo = { msg_id: string } | { event_id: string };

/** The fields that make a send a passive reply. An active send has none. */
export type Passage = (ReplyTo & { msg_seq: number }) | Record<string, never>;

type Feature = 'active' | 'markdown' | 'buttons';

interface Ticket {
  to: ReplyTo;
  left: number;
  until: number;
}

interface Page {
  group: boolean;
  /** The newest first. */
  tickets: Ticket[];
  /** Counts across tickets, so that no number is used twice even if an old event comes again. */
  sequence: number;
  /** The latest send. Without a receipt, nobody knows yet whether it arrived. */
  latest?: { key: string; passage: Passage; receipt?: Receipt };
  activeWorks: boolean;
  refusedAt: Partial<Record<Feature, number>>;
  /** How quotes refer to the bot's latest messages. */
  own: string[];
}

const idOf = (to: ReplyTo | Passage): string | undefined =>
  'msg_id' in to ? to.msg_id : 'event_id' in to ? to.event_id : undefined;

export class Ledger {
  constructor(
    private readonly state: ChannelHost['state'],
    private readonly config: QqConfig,
    private readonly chat: string,
  ) {}

  /** Ids do not show their kind. A chat that has never been heard from is an owner's own. */
  get path(): string {
    return `/v2/${this.#read().group ? 'groups' : 'users'}/${encodeURIComponent(this.chat)}`;
  }

  get repliesLeft(): number {
    return usable(this.#read()).reduce((sum, { left }) => sum + left, 0);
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
    this.#change((page) => {
      page.group = group;
      if (until < Date.now() || page.tickets.some((ticket) => idOf(ticket.to) === idOf(to))) return;
      page.tickets = [{ to, left, until }, ...page.tickets].slice(0, MAX_TICKETS);
    });
  }

  allowActive(group: boolean): void {
    this.#change((page) => {
      page.group = group;
      page.activeWorks = true;
      delete page.refusedAt.active;
    });
  }

  refuse(feature: Feature): void {
    this.#change((page) => {
      page.refusedAt[feature] = Date.now();
      if (feature === 'active') page.activeWorks = false;
    });
  }

  /** The send with this key, if it was begun before and not refused. */
  earlier(key: string): Page['latest'] {
    const { latest } = this.#read();
    return latest?.key === key ? latest : undefined;
  }

  /**
   * Chooses the way for a send, and notes it before it leaves. A `minor` one uses up the ticket that
   * expires first, which keeps the newest for cards and the answer.
   */
  begin(key: string, minor: boolean): Passage {
    return this.#change((page) => {
      const ticket = usable(page).at(minor ? -1 : 0);
      page.sequence = (page.sequence % MAX_SEQUENCE) + 1;
      page.latest = ticket && { key, passage: { ...ticket.to, msg_seq: page.sequence } };
      return page.latest?.passage ?? {};
    });
  }

  accepted(key: string, passage: Passage, receipt: Receipt, reference: string | undefined): void {
    this.#change((page) => {
      const ticket = ticketOf(page, passage);
      if (ticket) ticket.left--;
      if (!idOf(passage)) page.activeWorks = true;
      if (reference) page.own = [reference, ...page.own].slice(0, MAX_OWN_MESSAGES);
      page.latest = { key, passage, receipt };
    });
  }

  /** The send certainly did not arrive. Its number may be used up all the same, so the next try gets a new one. */
  abandon(): void {
    this.#change((page) => delete page.latest);
  }

  /** QQ says that this way is closed, whatever the count here says. */
  close(passage: Passage): void {
    if (!idOf(passage)) this.refuse('active');
    this.#change((page) => {
      const ticket = ticketOf(page, passage);
      if (ticket) ticket.left = 0;
    });
  }

  get #key(): string {
    return `chat:${this.config.appId}:${this.chat}`;
  }

  #read(): Page {
    const stored = this.state.get(this.#key);
    return stored
      ? JSON.parse(stored)
      : { group: false, tickets: [], sequence: 0, activeWorks: false, refusedAt: {}, own: [] };
  }

  #change<Result>(change: (page: Page) => Result): Result {
    const page = this.#read();
    const result = change(page);
    this.state.set(this.#key, JSON.stringify(page));
    return result;
  }
}

function usable({ tickets }: Page): Ticket[] {
  return tickets.filter(({ left, until }) => left > 0 && until > Date.now());
}

function ticketOf({ tickets }: Page, passage: Passage): Ticket | undefined {
  return tickets.find(({ to }) => idOf(to) === idOf(passage));
}
