// What the page says and presses becomes an event in the inbox, and so does just what it would in any chat.
import { z } from 'zod';
import type { Session } from '../agent/sessions/session.ts';
import type { Address, Attachment, InboundEvent, Sender } from '../channels/contract.ts';
import { WEB } from '../channels/list.ts';
import type { Submit } from '../channels/web/channel.ts';
import { parseCommand } from '../commands/parse.ts';
import { clipped } from '../i18n/format.ts';
import { plain } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { type Language, t } from '../i18n/text.ts';
import { unpack } from '../outbox/address.ts';
import type { Pressing, Saying, Taken } from './api.ts';
import { type Files, GONE } from './files.ts';
import { HttpProblem } from './http.ts';
import { chatOf, GENERAL_CHAT, type Notes, wordsOf } from './outbox-messages.ts';
import type { ConsoleParts } from './parts.ts';

const NAME = t('Console', '控制台');

const about = { id: z.string().min(1).max(100), session: z.string().max(40).optional() };
export const saying = z.object({ ...about, text: z.string(), files: z.array(z.string()).max(20).default([]) });
export const pressing = z.object({ ...about, command: z.string().startsWith('/') });

interface Dependencies extends Pick<ConsoleParts, 'db' | 'sessions' | 'chatSessions' | 'mask'> {
  files: Files;
  notes: Notes;
}

export function sessionNamed({ sessions }: Pick<ConsoleParts, 'sessions'>, code: string): Session {
  const session = sessions.byCode(code);
  if (session) return session;
  const typed = clipped(code, 20);
  throw new HttpProblem(404, t(`There is no session "${typed}".`, `没有“${typed}”这个会话。`));
}

function origin(
  id: string,
  address: Address,
  language: Language,
): Pick<InboundEvent, 'id' | 'address' | 'direct'> & { sender: Sender } {
  return { id, address, direct: true, sender: { id: 'local', name: NAME[language], language } };
}

export class Intake {
  constructor(private readonly deps: Dependencies) {}

  async say(said: Saying, language: Language, take: Submit): Promise<Taken> {
    const { chatSessions } = this.deps;
    const { id, text, files } = said;
    if (!text.trim() && files.length === 0)
      throw new Problem(t('Write something, or attach a file.', '请输入内容或添加文件。'));
    const command = parseCommand(text);
    if (command?.name === 'new' && command.args) {
      // In two steps, so that the rest is said in the new session's own chat.
      const { session } = await this.say({ ...said, text: '/new', files: [] }, language, take);
      return this.say({ id: `${id}+`, session, text: command.args, files }, language, take);
    }
    const attachments = files.map((ref) => this.#attachment(ref));
    const chat = this.#takenAt(id) ?? this.#enter(said.session ?? chatSessions.create(GENERAL_CHAT).code);
    const moment = { time: Date.now() };
    await take({ kind: 'message', ...origin(id, chat, language), text, attachments, addressed: true, moment });
    return { session: chatSessions.at(chat).code };
  }

  async press({ id, session, command }: Pressing, language: Language, take: Submit): Promise<Taken> {
    const { db, chatSessions, notes, mask } = this.deps;
    const earlier = this.#takenAt(id);
    const chat = earlier ?? (session === undefined ? GENERAL_CHAT : this.#enter(session));
    const [last] = notes.in(chat, 1);
    const shown = earlier
      ? await db.durable()
      : await take({ kind: 'press', ...origin(id, chat, language), command: mask(command), ref: id });
    const toast = shown ? plain(shown) : undefined;
    if (session !== undefined) return { session: chatSessions.at(chat).code, toast };
    const [reply] = notes.in(chat, 1);
    return { toast: toast ?? (reply && reply.id !== last?.id ? wordsOf(reply, language) : undefined) };
  }

  /** A session's chat, which /new or /switch may have left pointing at another. */
  #enter(code: string): Address {
    const session = sessionNamed(this.deps, code);
    this.deps.chatSessions.attach(chatOf(session), session.id);
    return chatOf(session);
  }

  #takenAt(id: string): Address | undefined {
    const row = this.deps.db.get<{ address: string }>(
      'SELECT address FROM inbox WHERE channel = ? AND event_id = ?',
      WEB,
      id,
    );
    return row && unpack(row.address);
  }

  #attachment(ref: string): Attachment {
    const file = this.deps.files.kept(ref);
    if (!file) throw new Problem(GONE);
    return { kind: file.image ? 'image' : 'file', name: file.name, ref };
  }
}
