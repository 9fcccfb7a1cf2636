// How the gateway treats strangers: it answers with one line an hour at most, and lets them pair with a code.
import type { InboundMessage } from '../../channels/contract.ts';
import { asTyped } from '../../channels/list.ts';
import { channelsOf } from '../../config/schema.ts';
import { clipped } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import type { Delivery } from '../../outbox/delivery.ts';
import type { Core } from '../core.ts';
import { personId, tellOwners } from '../people.ts';
import { LIFETIME_MINUTES, Pairing } from './pairing.ts';

const QUIET_MS = 3_600_000;

const WELCOME = t(
  '✅ You are now an owner. Tell me what to do on this computer, or see /help.',
  '✅ 配对成功，你现在是所有者了。告诉我要在这台电脑上做什么，或用 /help 查看命令。',
);

const HOW_TO_PAIR = t(
  'A chat app has no owner yet. Run "nodgate pair" to get a code.',
  '有聊天应用还没有所有者。请运行“nodgate pair”获取配对码。',
);

interface Dependencies
  extends Pick<Core, 'db' | 'config' | 'people' | 'chats' | 'outbox' | 'channels' | 'log' | 'announce'> {
  delivery: Pick<Delivery, 'release'>;
}

export class Admission {
  readonly pairing = new Pairing();

  constructor(private readonly deps: Dependencies) {}

  /** Makes a new code, and says how to send it in the chat apps that are set up. */
  issueCode(): Text {
    const lines = asTyped(`pair ${this.pairing.issue()}`, this.deps.config());
    return t(
      `To become an owner, send this to the bot within ${LIFETIME_MINUTES} minutes:  ${lines.join('\n')}`,
      `请在 ${LIFETIME_MINUTES} 分钟内把这条消息发给机器人，即可成为所有者：  ${lines.join('\n')}`,
    );
  }

  /** Shows a code if some channel has no owner yet. */
  offerPairing(): void {
    const { config, people, announce } = this.deps;
    const owners = people.owners();
    const ownerless = Object.entries(channelsOf(config())).some(
      ([name, on]) => on && !owners.some((id) => id.startsWith(`${name}:`)),
    );
    if (ownerless && this.pairing.hasExpired) announce(HOW_TO_PAIR, this.issueCode(), { expires: true });
  }

  /** Returns whether the sender is now an owner. */
  pair(message: InboundMessage, guess: string): boolean {
    const { people, chats, outbox, log, announce } = this.deps;
    const id = personId(message);
    const outcome = this.pairing.redeem(id, guess);
    if (outcome === 'wrong') announce(t(`${id} sent a wrong pairing code.`, `${id} 发来的配对码不正确。`));
    if (outcome !== 'paired') return false;
    const name = clipped(message.sender.name, 60);
    const who = `${plain(name)} (${code(id)})`;
    tellOwners(this.deps, t(`${who} has paired as an owner. See /owners.`, `${who} 已配对成为所有者。详见 /owners。`));
    people.pair(id, name);
    chats.seen(message, { id, name, owner: true });
    this.deps.delivery.release(message.address);
    outbox.send(message.address, { text: WELCOME });
    log.info({ person: id }, 'paired as an owner');
    return true;
  }

  turnAway(message: InboundMessage): void {
    const { db, chats, outbox, log } = this.deps;
    const now = Date.now();
    this.offerPairing();
    const { changes } = db.run(
      'INSERT INTO strangers (person, told_at) VALUES (?, ?) ON CONFLICT DO UPDATE SET told_at = excluded.told_at WHERE told_at <= ?',
      ...[personId(message), now, now - QUIET_MS],
    );
    if (changes === 0) return;
    log.info({ person: personId(message), chat: message.address.chat }, 'turned a stranger away');
    if (this.deps.channels.get(message.address.channel)?.personal) return;
    const id = code(message.sender.id);
    const line = t(
      `This bot is private. Your id is ${id}. If it is yours, send /pair with the code shown on its computer.`,
      `这是私人机器人。你的 ID 是 ${id}。如果它是你的，请发送 /pair 加上电脑上显示的配对码。`,
    );
    outbox.send(message.address, { text: verbatim(line[chats.languageFor(message)]) });
  }
}
