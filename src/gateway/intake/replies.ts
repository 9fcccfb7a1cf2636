// Gets a command's reply to the person, and stops the spinner of the button that they pressed.
import type { Address, InboundEvent, InboundPress } from '../../channels/contract.ts';
import type { Reply } from '../../commands/contract.ts';
import { plainText } from '../../i18n/markdown.ts';
import { textOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { pack, unpack } from '../../outbox/address.ts';
import type { Outgoing } from '../../outbox/message.ts';
import { piecesOf } from '../../outbox/pieces.ts';
import type { Core } from '../core.ts';

type Dependencies = Pick<Core, 'db' | 'outbox' | 'chats' | 'channels' | 'log'>;

const CUT_OFF = t(
  '⚠️ Nodgate restarted before it could answer your command. If you still need it, send it again.',
  '⚠️ Nodgate 还没来得及回复你的命令就重启了。如果仍然需要，请再发一次。',
);

export function failureReply(error: unknown): Outgoing {
  const why = plainText(textOf(error));
  return { text: t(`⚠️ That could not be done: ${why.en}`, `⚠️ 没能完成：${why.zh}`) };
}

export class Replies {
  constructor(private readonly deps: Dependencies) {}

  send(event: InboundEvent, reply: Reply): void {
    const say = (message: Outgoing): void => void this.deps.outbox.send(event.address, message);
    const toast = reply && 'toast' in reply ? reply.toast : undefined;
    const aloud = (): void => toast && say({ text: plainText(toast), incidental: true });
    if (event.kind === 'press')
      this.acknowledge(event, { toast, shows: reply && 'shows' in reply ? reply.shows : undefined }, aloud);
    else aloud();
    if (reply && 'later' in reply) this.#sendLater(event.address, () => reply.later());
    if (reply && 'text' in reply) say(reply);
  }

  /** Call at start. The work of such a command may be half done, so it is not begun again. */
  reportCutOff(): void {
    const { db, outbox } = this.deps;
    db.transaction(() => {
      const chats = db.all<{ address: string }>('SELECT DISTINCT address FROM owed_replies');
      for (const { address } of chats) outbox.send(unpack(address), { text: CUT_OFF });
      if (chats.length > 0) db.run('DELETE FROM owed_replies');
    });
  }

  /** `otherwise` runs if the toast was not shown: the platform cannot, or the press is too old, as after a restart. */
  acknowledge(press: InboundPress, { toast, shows }: { toast?: Text; shows?: Outgoing }, otherwise?: () => void): void {
    const { db, chats } = this.deps;
    const acknowledge = async (): Promise<boolean> => {
      const channel = this.deps.channels.get(press.address.channel);
      if (!channel?.acknowledge) return false;
      const language = chats.languageFor(press);
      const piece = shows && piecesOf(shows, language, channel, channel.limits(press.address)).at(-1);
      await db.durable();
      return channel.acknowledge(press, {
        toast: toast?.[language],
        shows: piece?.kind === 'text' ? piece : undefined,
      });
    };
    const unlessShown = (shown: boolean): void => (shown ? undefined : otherwise?.());
    db.afterCommit(() =>
      this.#unwatched(
        acknowledge()
          .catch(() => false)
          .then(unlessShown),
      ),
    );
  }

  #sendLater(address: Address, work: () => Promise<Outgoing>): void {
    const { db, outbox } = this.deps;
    const { id } = db.run('INSERT INTO owed_replies (address) VALUES (?)', pack(address));
    const say = (message: Outgoing): void =>
      db.transaction(() => {
        db.run('DELETE FROM owed_replies WHERE id = ?', id);
        outbox.send(address, message);
      });
    db.afterCommit(() => this.#unwatched(work().catch(failureReply).then(say)));
  }

  #unwatched(work: Promise<void>): void {
    work.catch((error: unknown) => this.deps.log.error({ err: error }, 'a reply could not be stored'));
  }
}
