// Reads the gateway's own messages to the console's chats from the outbox, which stores them in both languages.
import { failureKey } from '../agent/turns/lifecycle.ts';
import type { Address } from '../channels/contract.ts';
import { WEB } from '../channels/list.ts';
import type { Language } from '../i18n/text.ts';
import { pack } from '../outbox/address.ts';
import { inLanguage, type Outgoing } from '../outbox/message.ts';
import type { Database } from '../store/database.ts';
import type { Action } from './api.ts';

/** The outbox rows that are for the console's chats, written exactly as in the index `outbox_console`. */
const FOR_THE_CONSOLE = `substr(address, 1, 7) = '["web",'`;

/** The chat for presses and notices that belong to no session. */
export const GENERAL_CHAT: Address = { channel: WEB, chat: 'desk' };

export function chatOf({ code }: { code: string }): Address {
  return { channel: WEB, chat: code };
}

export function actionsOf(buttons: Outgoing['buttons'], language: Language): Action[] {
  return (buttons ?? []).flat().map(({ label, command, style }) => ({ label: label[language], command, style }));
}

export function markdownOf(
  { message: { preface, text, footnote, recorded } }: OutboxMessage,
  language: Language,
): string {
  // The text of a recorded reply is left out, because the session shows it from its history.
  return [preface, !recorded && text, footnote]
    .flatMap((words) => (words ? [inLanguage(words, language)] : []))
    .join('\n\n');
}

export interface OutboxMessage {
  id: number;
  at: number;
  message: Outgoing;
  /** Its receipt's id, which for a file is its ref. */
  sentAs: string | null;
}

export class OutboxMessages {
  constructor(private readonly db: Database) {}

  /** The latest first. Replies, cards, failures and progress are left out: a session shows those from their own records. */
  inChat(chat: Address, max: number, beforeId = Number.MAX_SAFE_INTEGER): OutboxMessage[] {
    return this.#select(
      `${FOR_THE_CONSOLE} AND address = ? AND id < ? AND file IS NULL AND coalesce(key, '') NOT GLOB 'card:*'
         AND coalesce(key, '') NOT GLOB 'setback:*' AND content ->> 'tone' IS NOT 'progress'
         AND (content ->> 'recorded' IS NOT 1 OR content ->> 'footnote' IS NOT NULL) ORDER BY id DESC LIMIT ?`,
      ...[pack(chat), beforeId, max],
    );
  }

  /** Why a turn paused or failed, in whichever chat that was said. */
  failuresOf(turnId: number): OutboxMessage[] {
    return this.#select('key = ? ORDER BY id', failureKey({ id: turnId }));
  }

  #select(where: string, ...parameters: (string | number)[]): OutboxMessage[] {
    return this.db
      .all<Omit<OutboxMessage, 'message'> & { content: string }>(
        `SELECT id, created_at AS at, content, receipt ->> 'messageId' AS sentAs FROM outbox
         WHERE content IS NOT NULL AND ${where}`,
        ...parameters,
      )
      .map(({ content, ...row }) => ({ ...row, message: JSON.parse(content) }));
  }
}
