// Turns the page's messages and button presses into inbox events, so they are handled as in any other chat.
import { z } from 'zod';
import type { Session } from '../agent/sessions/session.ts';
import type { Address, Attachment, InboundEvent, Sender } from '../channels/contract.ts';
import { WEB } from '../channels/list.ts';
import type { Submit } from '../channels/web/channel.ts';
import { filesNotUsed } from '../commands/contract.ts';
import { parseCommand } from '../commands/parse.ts';
import { clipped } from '../i18n/format.ts';
import { plain } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { type Language, t } from '../i18n/text.ts';
import { unpack } from '../outbox/address.ts';
import { MAX_ATTACHMENTS, type PressRequest, type SayRequest, type SubmitResult } from './api.ts';
import { FILE_NOT_FOUND, type Files } from './files.ts';
import { HttpProblem } from './http.ts';
import { chatOf, GENERAL_CHAT, markdownOf, type OutboxMessages } from './outbox-messages.ts';
import type { ConsoleParts } from './parts.ts';

const NAME = t('Console', '控制台');

const commonFields = { id: z.string().min(1).max(100), session: z.string().max(40).optional() };
export const sayRequest = z.object({
  ...commonFields,
  text: z.string(),
  files: z.array(z.string()).max(MAX_ATTACHMENTS).default([]),
});
export const SAY_FIELDS = { files: t('Attachments', '附件') };
export const blankRequest = z.object({ reuse: commonFields.session });
export const pressRequest = z.object({ ...commonFields, command: z.string().startsWith('/') });

interface Dependencies extends Pick<ConsoleParts, 'db' | 'sessions' | 'chatSessions' | 'mask' | 'commands'> {
  files: Files;
  outboxMessages: OutboxMessages;
}

export function requireSession({ sessions }: Pick<ConsoleParts, 'sessions'>, code: string): Session {
  const session = sessions.byCode(code);
  if (session) return session;
  const typed = clipped(code, 20);
  throw new HttpProblem(404, t(`There is no session "${typed}".`, `没有“${typed}”这个会话。`));
}

function eventFields(
  id: string,
  address: Address,
  language: Language,
): Pick<InboundEvent, 'id' | 'address' | 'direct'> & { sender: Sender } {
  return { id, address, direct: true, sender: { id: 'local', name: NAME[language], language } };
}

export class ConsoleInput {
  constructor(private readonly deps: Dependencies) {}

  /** A session in which nothing has been said. A tab uses its last one again, so that visits leave no trail of them. */
  blank(reuse = ''): SubmitResult {
    const { sessions, chatSessions } = this.deps;
    const last = sessions.byCode(reuse);
    return { session: (last && last.title === undefined ? last : chatSessions.create(GENERAL_CHAT)).code };
  }

  async say(request: SayRequest, language: Language, submit: Submit): Promise<SubmitResult> {
    const { chatSessions } = this.deps;
    const { id, text, files } = request;
    if (!text.trim() && files.length === 0)
      throw new Problem(t('Write something, or attach a file.', '请输入内容或添加文件。'));
    const command = parseCommand(text);
    const known = this.deps.commands.find(({ name }) => name === command?.name);
    if (known && files.length > 0 && !known.takesFiles && !known.passesFiles) throw new Problem(filesNotUsed(known));
    if (command?.name === 'new' && (command.args || files.length > 0)) {
      // In two steps, so that the rest is said in the new session's own chat.
      const { session } = await this.say({ ...request, text: '/new', files: [] }, language, submit);
      return this.say({ id: `${id}+`, session, text: command.args, files }, language, submit);
    }
    const attachments = files.map((ref) => this.#attachment(ref));
    const chat = this.#chatOfEvent(id) ?? this.#attachChat(request.session ?? chatSessions.create(GENERAL_CHAT).code);
    const moment = { time: Date.now() };
    await submit({ kind: 'message', ...eventFields(id, chat, language), text, attachments, addressed: true, moment });
    return { session: chatSessions.at(chat).code };
  }

  async press({ id, session, command }: PressRequest, language: Language, submit: Submit): Promise<SubmitResult> {
    const { db, chatSessions, outboxMessages, mask } = this.deps;
    const receivedIn = this.#chatOfEvent(id);
    const chat = receivedIn ?? (session === undefined ? GENERAL_CHAT : this.#attachChat(session));
    const [last] = outboxMessages.inChat(chat, 1);
    const shown = receivedIn
      ? await db.durable()
      : await submit({ kind: 'press', ...eventFields(id, chat, language), command: mask(command), ref: id });
    const toast = shown ? plain(shown) : undefined;
    const [latest] = outboxMessages.inChat(chat, 1);
    const reply = latest?.id === last?.id ? undefined : latest;
    if (reply?.message.refusal) return { toast: markdownOf(reply, language), isRefused: true };
    if (session !== undefined) return { session: chatSessions.at(chat).code, toast };
    return { toast: toast ?? (reply && markdownOf(reply, language)) };
  }

  /** Attaches a session's console chat to it and returns the chat. /new or /switch may have attached it elsewhere. */
  #attachChat(code: string): Address {
    const session = requireSession(this.deps, code);
    this.deps.chatSessions.attach(chatOf(session), session.id);
    return chatOf(session);
  }

  /** The chat in which an event with this id has already been received, if the request is a retry. */
  #chatOfEvent(id: string): Address | undefined {
    const row = this.deps.db.get<{ address: string }>(
      'SELECT address FROM inbox WHERE channel = ? AND event_id = ?',
      WEB,
      id,
    );
    return row && unpack(row.address);
  }

  #attachment(ref: string): Attachment {
    const file = this.deps.files.stored(ref);
    if (!file) throw new Problem(FILE_NOT_FOUND);
    return { kind: file.image ? 'image' : 'file', name: file.name, ref };
  }
}
