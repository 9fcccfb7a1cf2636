// Notices to group robots: of finished tasks, and from `nodgate notify`.
import type { TurnReport } from '../agent/events.ts';
import type { Address, Carrier } from '../channels/contract.ts';
import type { TargetConfig } from '../config/schema.ts';
import { literally } from '../i18n/markdown.ts';
import { joined, t, verbatim } from '../i18n/text.ts';
import { isDue, noticeFootnote, noticeOf, reportsOn } from '../notify/notice.ts';
import { createRobot } from '../notify/robots.ts';
import type { Delivery } from '../outbox/delivery.ts';
import { ROBOTS, robotAddress, robotsNamed } from '../outbox/robots.ts';
import type { Base } from './base.ts';
import type { ControlAnswer } from './control.ts';

const FATES = {
  sent: t('sent', '已发送'),
  failed: t('not delivered.', '未送达。'),
  pending: t('not delivered yet; the gateway will keep trying.', '暂未送达，网关会继续重试。'),
};

type Dependencies = Pick<Base, 'db' | 'config' | 'chats' | 'outbox'>;

export class Notices {
  readonly #robots = new WeakMap<TargetConfig, Carrier>();

  constructor(private readonly deps: Dependencies) {}

  robotAt({ channel, chat }: Address): Carrier | undefined {
    const { targets } = this.deps.config().notify;
    const target = channel === ROBOTS && Object.hasOwn(targets, chat) ? targets[chat] : undefined;
    if (target && !this.#robots.has(target)) this.#robots.set(target, createRobot(target));
    return target && this.#robots.get(target);
  }

  /** Joins the transaction that ends the turn, so a notice is neither lost nor sent for a turn that did not end. */
  report(task: TurnReport): void {
    const { config, chats, outbox } = this.deps;
    const { notify } = config();
    // An automation's failure is always told, and its silence never.
    if (task.unattended && task.outcome === 'done' && !task.answer) return;
    if (!isDue(notify, task) && !(task.unattended && task.outcome === 'failed' && notify.when !== 'never')) return;
    const targets = Object.entries(notify.targets).filter(([, target]) => reportsOn(target, task.address));
    if (targets.length === 0) return;
    for (const [name, target] of targets) {
      const text = noticeOf(task, target)[chats.language(task.address)];
      outbox.send(robotAddress(name), { text }, { sessionId: task.sessionId });
    }
    // A task that was stopped has written no last message.
    if (task.outcome === 'stopped') outbox.send(task.address, { text: noticeFootnote(targets), tone: 'quiet' });
    else outbox.addFootnote(task.address, { text: noticeFootnote(targets) });
  }

  /** Sends a script's text as it is, and says how far it got at the first try. */
  async post(text: string, only: string | undefined, delivery: Delivery): Promise<ControlAnswer> {
    const { db, config, outbox } = this.deps;
    const sent = db.transaction(() =>
      robotsNamed(only, config()).map((target) => {
        delivery.release(robotAddress(target));
        return { target, id: outbox.send(robotAddress(target), { text: literally(text) }) };
      }),
    );
    await Promise.all(sent.map(({ target }) => delivery.idle(robotAddress(target))));
    const fates = sent.map(({ target, id }) => ({ target, ...outbox.statusOf(id) }));
    const states = fates.map(({ state }) => state);
    return {
      lines: fates.map(({ target, state, reason }) =>
        joined([verbatim(`${target}:`), FATES[state], state !== 'sent' && reason], ' '),
      ),
      exitCode: states.includes('failed') ? 1 : states.includes('pending') ? 2 : 0,
    };
  }
}
