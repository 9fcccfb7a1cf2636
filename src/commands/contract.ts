import type { Session } from '../agent/sessions/session.ts';
import type { Address, Moment } from '../channels/contract.ts';
import { type Text, t } from '../i18n/text.ts';
import type { Person } from '../outbox/chats.ts';
import type { Outgoing } from '../outbox/message.ts';

export interface Invocation {
  /** All that follows the command's name, trimmed. */
  args: string;
  chat: Address;
  direct: boolean;
  person: Person;
  /** The chat's current session. */
  session: Session;
  /** Where the files that came with it were saved, for a command that `takesFiles`. */
  files: string[];
  /** When it was typed. Absent if a button was pressed. */
  moment?: Moment;
  /** A /stop has cancelled earlier messages of this person's that were still being received. */
  cancelledEarlier?: boolean;
  /** The message whose button was pressed. */
  pressedOn?: string;
}

export type Reply =
  | Outgoing
  /** `andSay` is the rest of what the person wrote. It then goes to the agent as their message. */
  | (Outgoing & { andSay: string })
  /** One plain line. After a button press, only that person sees it, if the platform can do that. */
  | { toast: Text; shows?: Outgoing }
  /** No new message. `shows` is the new content of the message whose button was pressed. */
  | { shows: Outgoing }
  /**
   * Work that cannot be part of a transaction. It begins after the commit, so it never happens twice. If a restart cuts it
   * off, the chat is told.
   */
  | { later(): Promise<Outgoing> }
  | undefined;

export interface Command {
  name: string;
  /** Its line in the menu and in /help. Without one it is not listed. */
  summary?: Text;
  /** Guests may use it too. */
  guests?: boolean;
  /** It is refused in a group, where anyone can read the reply. */
  privateOnly?: boolean;
  /** Files sent with it, or in the message that it replies to, are saved to the session's `input/`. */
  takesFiles?: boolean;
  /** Files sent with it go to the agent, with the `andSay` of its reply. */
  passesFiles?: boolean;
  /** Whether a button with these arguments has nothing left to do. The console then shows it as disabled. */
  isOver?(args: string, session: Session): boolean;
  /** It runs at once, without waiting for earlier messages that are still being received. */
  urgent?: boolean;
  /** Runs in the transaction that takes the event from the inbox. A `Problem` that it throws becomes the reply. */
  run(invocation: Invocation): Reply;
}

/** For files that came with a command that has no use for them. */
export function filesNotUsed({ name }: Command): Text {
  return t(
    `/${name} takes no files. Send them with a message instead.`,
    `/${name} 不接收文件，请把文件和普通消息一起发送。`,
  );
}
