// Messages that the gateway itself sends: about a config edit or an undelivered message.
import type { AgentParts } from '../agent/assemble.ts';
import type { Address } from '../channels/contract.ts';
import { isLocalChannel } from '../channels/list.ts';
import { toPlainText } from '../channels/markdown/plain.ts';
import { securityChanges } from '../config/changes.ts';
import type { Config } from '../config/schema.ts';
import { clipped } from '../i18n/format.ts';
import { code, plain, plainText } from '../i18n/markdown.ts';
import { both, joined, type Text, t } from '../i18n/text.ts';
import { inLanguage, type MessageText } from '../outbox/message.ts';
import type { PendingMessage } from '../outbox/queue.ts';
import { ROBOTS } from '../outbox/robots.ts';
import { type People, tellOwners } from './people.ts';

/** The outbox key of every message that reports a lost one, so that its own loss is not reported in the same chat. */
const LOSS_REPORT = 'loss-report';

interface Dependencies extends Pick<AgentParts, 'chats' | 'agent' | 'sessions' | 'outbox' | 'config' | 'log'> {
  people: People;
}

export class SystemMessages {
  constructor(private readonly deps: Dependencies) {}

  configChanged(next: Config, previous: Config): void {
    this.deps.log.info('the config was reloaded');
    const changes = securityChanges(previous, next).map(plainText);
    if (changes.length > 0)
      tellOwners(this.deps, joined([t('⚙️ **The config was edited**', '⚙️ **配置已更改**'), ...changes]));
  }

  configBroken(problem: Text): void {
    this.deps.log.warn(`the config was not reloaded: ${problem.en}`);
    const heading = t(
      '⚠️ **The edited config was not loaded.** The last good one still applies.',
      '⚠️ **修改后的配置未能加载**，仍在使用之前的配置。',
    );
    tellOwners(this.deps, joined([heading, plainText(problem)]));
  }

  /** Tells the chat that waits for it. What a group cannot be told goes to an owner's private chat. */
  undelivered(row: PendingMessage, reason: Text): void {
    const { address, sessionId, key, message } = row;
    const { chats } = this.deps;
    if (sessionId !== undefined) this.#reportLoss(row, reason);
    else if (!message || message.tone || !chats.isKnown(address)) return;
    else if (!chats.isDirect(address)) this.#passToOwner(row, message.text, reason);
    else if (key !== LOSS_REPORT) this.#reportLoss(row, reason);
  }

  /** If an owner's messages are held in one app, sends copies in their other apps. A card then works in each. */
  held(address: Address): void {
    const { config, people, outbox } = this.deps;
    if (!config().forwardHeld || !people.hasOwner(address)) return;
    const others = people
      .ownersChats()
      .filter(({ channel }) => channel !== address.channel && !isLocalChannel(channel));
    // One chat in each app, since any of them may turn out to be held too.
    const elsewhere = others.filter((chat) => others.find(({ channel }) => channel === chat.channel) === chat);
    const { channel } = address;
    const intro = t(`↪️ This cannot be delivered on ${channel} right now:`, `↪️ 以下内容暂时无法通过 ${channel} 送达：`);
    if (elsewhere.length > 0) outbox.forwardHeld(address, elsewhere, { text: intro, tone: 'quiet' });
  }

  #reportLoss({ address, sessionId, key, file, message }: PendingMessage, reason: Text): void {
    const { agent, sessions, outbox } = this.deps;
    const name = String(message?.text);
    const start = both((language) =>
      plain(clipped(toPlainText(inLanguage(message?.text ?? '', language).slice(0, 200)), 30)),
    );
    const what = file
      ? t(`The file ${code(name)}`, `文件 ${code(name)} `)
      : address.channel === ROBOTS
        ? t(`The notice to ${plain(address.chat)}`, `发往 ${plain(address.chat)} 的通知`)
        : t(`A message (“${start.en}”)`, `消息“${start.zh}”`);
    const why = plainText(reason);
    const text = t(`⚠️ ${what.en} could not be delivered. ${why.en}`, `⚠️ ${what.zh}未能送达。${why.zh}`);
    outbox.send(sessionId === undefined ? address : sessions.byId(sessionId).address, { text }, { key: LOSS_REPORT });
    if (sessionId !== undefined) agent.undeliverable(sessionId, key, what.en, reason);
  }

  /** Without its buttons, which would act on the owner's chat. */
  #passToOwner({ address, key }: PendingMessage, words: MessageText, reason: Text): void {
    const { people, outbox } = this.deps;
    const chats = people.ownersChats();
    const to = chats.find(({ channel }) => channel === address.channel) ?? chats[0];
    if (!to) return;
    const where = code(`${address.channel}:${address.chat}${address.thread ? `/${address.thread}` : ''}`);
    const intro = t(`↪️ Nodgate could not post this in ${where}.`, `↪️ 以下内容无法发到 ${where}。`);
    // A report of a loss names the reason itself.
    const head = joined([intro, key !== LOSS_REPORT && plainText(reason)]);
    outbox.send(to, { text: joined([head, both((language) => inLanguage(words, language))], '\n\n') });
  }
}
