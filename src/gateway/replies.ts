// Gets a command's reply to the person, and stops the spinner of the button that they pressed.
import type { Logger } from 'pino';
import type { Channel, InboundEvent, InboundPress } from '../channels/contract.ts';
import type { Reply } from '../commands/contract.ts';
import { plainText } from '../i18n/markdown.ts';
import { textOf } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import type { Chats } from '../outbox/chats.ts';
import type { Outgoing } from '../outbox/message.ts';
import type { Outbox } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';

interface Dependencies {
  db: Database;
  outbox: Outbox;
  chats: Chats;
  channel(name: string): Channel | undefined;
  log: Logger;
}

export function failureReply(error: unknown): Outgoing {
  const why = plainText(textOf(error));
  return { text: t(`⚠️ That could not be done: ${why.en}`, `⚠️ 没能完成：${why.zh}`) };
}

export class Replies {
  constructor(private readonly deps: Dependencies) {}

  send(event: InboundEvent, reply: Reply): void {
    const { db, outbox, channel } = this.deps;
    const say = (message: Outgoing): void => void outbox.send(event.address, message);
    if (reply && 'aside' in reply) {
      const aloud = (): void => say({ text: plainText(reply.aside) });
      if (event.kind === 'press' && channel(event.address.channel)?.acknowledge) this.toast(event, reply.aside, aloud);
      else aloud();
      return;
    }
    if (event.kind === 'press') this.toast(event, undefined);
    if (reply && 'later' in reply) db.afterCommit(() => this.#unwatched(reply.later().catch(failureReply).then(say)));
    else if (reply) say(reply);
  }

  /** `otherwise` runs if the press is too old to be answered, as after a restart. */
  toast(press: InboundPress, text: Text | undefined, otherwise?: () => void): void {
    const { db, chats, channel } = this.deps;
    const acknowledge = async (): Promise<void> => {
      await db.durable();
      await channel(press.address.channel)?.acknowledge?.(press, text?.[chats.languageFor(press)]);
    };
    db.afterCommit(() => this.#unwatched(acknowledge().catch(() => otherwise?.())));
  }

  #unwatched(work: Promise<void>): void {
    work.catch((error: unknown) => this.deps.log.error({ err: error }, 'a reply could not be stored'));
  }
}
