// A guest learns only what their chat saw. A session that holds more is left as it is, and the chat goes on in a new one
// that has the visible conversation and files alone. So nothing else that belongs to a session can reach a guest either.
import { constants, copyFileSync, lstatSync, mkdirSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Address } from '../../channels/contract.ts';
import { type Text, t } from '../../i18n/text.ts';
import { pack } from '../../outbox/address.ts';
import { isWithin, realPath } from '../../system/paths.ts';
import { stampOf } from '../../tools/chat/file-sender.ts';
import { notice } from '../blocks.ts';
import type { AssistantBlock, Message, UserBlock } from '../models/contract.ts';
import { filePathIn, isFromPerson, withFilePath } from '../stored-blocks.ts';
import type { AgentStores } from '../stores.ts';
import type { ChatEntry } from './history.ts';
import type { Session } from './session.ts';

/** How far back the conversation is carried over. */
const MAX_ENTRIES = 200;
const UNFINISHED = 'That task was stopped or failed. Do not take it up again unless asked.';

type Dependencies = Pick<
  AgentStores,
  'db' | 'sessions' | 'chatSessions' | 'history' | 'mailbox' | 'files' | 'outbox' | 'mask' | 'wake'
>;

/** Copies a file to the same place in the new session's folder, if it passes the test. Returns its new path. */
type Copy = (path: string, isAsSeen: (stats: Stats) => boolean) => string | undefined;

export class GuestSessions {
  constructor(private readonly deps: Dependencies) {}

  /** Whether the session holds what a guest must not see: memories and instructions from its first turn, or another's tool results. */
  hasPrivateContent(sessionId: number): boolean {
    return !!this.deps.db.get(
      `SELECT 1 FROM turns WHERE session_id = ? AND state = 'ended' AND person ->> 'owner' IS NOT 0
         AND (id = (SELECT min(id) FROM turns WHERE session_id = ? AND state = 'ended')
           OR EXISTS (SELECT 1 FROM calls WHERE turn_id = turns.id))`,
      sessionId,
      sessionId,
    );
  }

  /** Moves the chat, and what it has said that is still unanswered, to a new session. Call inside a transaction. */
  branch(sessionId: number, chat: Address): void {
    const { sessions, chatSessions, history, mailbox, files, outbox, wake } = this.deps;
    const old = sessions.byId(sessionId);
    const next = sessions.create(chat, { chosen: old.chosen });
    sessions.chooseAgent(next.id, old.agent);
    sessions.setWays(next.id, old.ways);
    if (chatSessions.chatsOf(old.id).some((each) => pack(each) === pack(chat))) chatSessions.attach(chat, next.id);

    const copy = copier(old, next);
    const entries = history.entriesInChat(old.id, chat, MAX_ENTRIES);
    for (const [at, entry] of entries.entries()) {
      const turn = { id: entry.turnId, sessionId: next.id };
      const message = this.#visible(entry, copy);
      const notes = message.role === 'user' ? { messagesFrom: 0 } : {};
      if (message.blocks.length > 0) history.append(turn, message, notes);
      if (entry.outcome !== 'done' && entries[at + 1]?.turnId !== turn.id)
        history.append(turn, { role: 'user', blocks: [notice(UNFINISHED)] });
    }
    for (const { path, stamp } of files.sentIn(old.id)) {
      const copied = copy(path, (stats) => stampOf(stats) === stamp);
      if (copied) files.remember(next.id, { path: copied, stamp: stampOf(lstatSync(copied)) });
    }
    mailbox.move(old.id, chat, next.id);
    mailbox.rewrite(next.id, (blocks) => withFilesCopied(blocks, copy, Number.POSITIVE_INFINITY));
    if (old.guest === undefined) outbox.send(chat, { text: branched(old), tone: 'quiet', incidental: true });
    wake(next.id);
  }

  #visible(entry: ChatEntry, copy: Copy): Message {
    if (entry.role === 'user')
      return { role: 'user', blocks: withFilesCopied(entry.blocks.filter(isFromPerson), copy, entry.at) };
    const texts = entry.blocks.flatMap((block): AssistantBlock[] =>
      block.type === 'text' ? [{ type: 'text', text: this.deps.mask(block.text) }] : [],
    );
    return { role: 'assistant', blocks: texts };
  }
}

function branched({ code }: Session): Text {
  return t(
    `A guest has spoken, so I go on with only what this chat saw. An owner has the rest, and /undo, in private: \`/switch ${code}\``,
    `有访客发言，接下来只沿用本对话里看得到的内容。所有者可在私聊中用 \`/switch ${code}\` 回到原会话（/undo 也在那里）。`,
  );
}

/** An attached file that has changed since `seenAt` is no longer what the chat saw, and is left behind. */
function withFilesCopied(blocks: UserBlock[], copy: Copy, seenAt: number): UserBlock[] {
  return blocks.flatMap((block) => {
    const path = block.type === 'text' && filePathIn(block.text);
    if (!path) return [block];
    const copied = copy(path, ({ ctimeMs }) => Math.floor(ctimeMs) <= seenAt);
    return copied ? [withFilePath(block.text, copied)] : [];
  });
}

function copier(from: Session, to: Session): Copy {
  const [source, target] = [realPath(from.folder, '/'), realPath(to.folder, '/')];
  return (path, isAsSeen) => {
    try {
      const real = join(realPath(dirname(path), '/'), basename(path));
      const stats = lstatSync(real);
      if (!isWithin(real, source) || !stats.isFile() || !isAsSeen(stats)) return undefined;
      const copied = join(target, relative(source, real));
      mkdirSync(dirname(copied), { recursive: true });
      copyFileSync(real, copied, constants.COPYFILE_FICLONE);
      return copied;
    } catch {
      // It is gone, or there is no room for it. The guest is answered without it.
      return undefined;
    }
  };
}
