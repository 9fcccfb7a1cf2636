import type { Address, InboundEvent } from '../channels/contract.ts';
import type { Config } from '../config/schema.ts';
import { type Language, languageOf } from '../i18n/text.ts';
import type { Database } from '../store/database.ts';
import { pack, unpack, withoutThread } from './address.ts';

/** Someone who has been admitted. */
export interface Person {
  /** `channel:id` */
  id: string;
  name: string;
  owner: boolean;
}

export interface KnownChat {
  address: Address;
  direct: boolean;
  /** The name of whoever last spoke there, as they chose it. */
  speaker: string;
}

interface ChatRow {
  address: string;
  direct: number;
  language: Language;
  owner: string | null;
}

/** What a message shows of its writer's language. `ok` and `git status` show nothing. */
function writtenIn(text: string): Language | undefined {
  const han = text.match(/\p{Script=Han}/gu)?.length ?? 0;
  const words = text.match(/(?<=^|\s)[a-z']+(?=[\s,.?!]|$)/gi)?.length ?? 0;
  if (/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(text) || text.startsWith('/')) return undefined;
  if (han > 0) return han * 2 >= words ? 'zh' : undefined;
  return words >= 4 ? 'en' : undefined;
}

/** The chats that admitted people have written in: their language, and whether an owner is there. */
export class Chats {
  constructor(
    private readonly db: Database,
    private readonly config: () => Config,
    private readonly machineLanguage: Language,
  ) {}

  seen(event: InboundEvent, person: Person): void {
    this.db.run(
      `INSERT INTO chats (address, direct, language, owner, speaker, seen_at) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET language = excluded.language, owner = coalesce(excluded.owner, owner),
         speaker = excluded.speaker, seen_at = excluded.seen_at`,
      pack(event.address),
      Number(event.direct),
      this.#detect(event),
      person.owner ? person.id : null,
      person.name,
      Date.now(),
    );
  }

  /** Gives a thread's chat the thread's language and kind, if nobody has written in the chat itself. */
  inheritFrom(thread: Address): void {
    this.db.run(
      `INSERT OR IGNORE INTO chats (address, direct, language, speaker, seen_at)
       SELECT ?, direct, language, speaker, seen_at FROM chats WHERE address = ?`,
      ...[pack(withoutThread(thread)), pack(thread)],
    );
  }

  isKnown(address: Address): boolean {
    return this.#row(address) !== undefined;
  }

  language(address: Address): Language {
    return this.#configured() ?? this.#row(address)?.language ?? this.machineLanguage;
  }

  /** For answering an event whose chat is not recorded, such as a stranger's. */
  languageFor(event: InboundEvent): Language {
    return this.#configured() ?? this.#detect(event);
  }

  isDirect(address: Address): boolean {
    return this.#row(address)?.direct === 1;
  }

  /** The owner who last spoke in a chat. They may have stopped being one since. */
  ownerSeenIn(address: Address): string | undefined {
    return this.#row(address)?.owner ?? undefined;
  }

  /** The latest private chat of everyone who has spoken as an owner, the most recent first. */
  privateChats(): { owner: string; address: Address }[] {
    return this.db
      .all<{ address: string; owner: string }>(
        `SELECT address, owner, max(seen_at) AS latest FROM chats
         WHERE direct AND owner IS NOT NULL GROUP BY owner ORDER BY latest DESC`,
      )
      .map(({ owner, address }) => ({ owner, address: unpack(address) }));
  }

  /** The most recently used first. */
  known(): KnownChat[] {
    return this.db
      .all<{ address: string; direct: number; speaker: string }>(
        'SELECT address, direct, speaker FROM chats ORDER BY seen_at DESC',
      )
      .map(({ address, direct, speaker }) => ({ address: unpack(address), direct: direct === 1, speaker }));
  }

  #configured(): Language | undefined {
    const { language } = this.config();
    return language === 'auto' ? undefined : language;
  }

  #detect(event: InboundEvent): Language {
    const app = event.sender.language ? languageOf(event.sender.language) : undefined;
    const written = event.kind === 'message' ? writtenIn(event.text) : undefined;
    // Someone whose app is in Chinese and who pastes an English error still reads Chinese.
    if (app === 'zh') return app;
    return written ?? this.#row(event.address)?.language ?? app ?? this.machineLanguage;
  }

  #row(address: Address): ChatRow | undefined {
    return this.db.get<ChatRow>('SELECT * FROM chats WHERE address = ?', pack(address));
  }
}
