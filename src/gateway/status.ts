// The gateway's state as data, for `nodgate status` and `nodgate doctor`.
import type { Turn } from '../agent/turns/turns.ts';
import { both, type Text } from '../i18n/text.ts';
import { buildState, RESTART_NEEDED } from '../system/build.ts';
import { VERSION } from '../system/package.ts';
import type { Connector } from './connectors.ts';
import type { GatewayStatus } from './control.ts';
import type { Core } from './core.ts';

type Dependencies = Pick<Core, 'db' | 'connectors' | 'outbox' | 'cards' | 'turns' | 'budget' | 'mask'>;

/** The gateway's own parts are listed only while something is wrong with them. */
function ownFaults({ fault }: Dependencies['db']): Connector[] {
  const down = (kind: string, name: string, reason?: Text): Connector[] =>
    reason ? [{ kind, name, health: { state: 'down', reason } }] : [];
  return [
    ...down('storage', 'nodgate.db', fault?.text),
    ...down('program', 'nodgate', buildState() === 'current' ? undefined : RESTART_NEEDED),
  ];
}

export function statusOf({ db, connectors, outbox, cards, turns, budget, mask }: Dependencies): GatewayStatus {
  const masked = (reason: Text): Text => both((language) => mask(reason[language]));
  const tasks = turns.unended().filter(({ sessionId, rootSessionId }) => sessionId === rootSessionId);
  const tasksThatAre = (wanted: Turn['state']): number => tasks.filter(({ state }) => state === wanted).length;
  return {
    version: VERSION,
    pid: process.pid,
    uptimeSeconds: Math.floor(process.uptime()),
    connectors: [...ownFaults(db), ...connectors.all()].map(({ kind, name, health }) => ({
      kind,
      name,
      state: health.state,
      reason: health.state === 'down' ? masked(health.reason) : undefined,
    })),
    undelivered: outbox.undelivered().map(({ address: { channel, chat }, count, failed, reason }) => ({
      channel,
      chat,
      count,
      state: failed ? 'failed' : 'held',
      reason: masked(reason),
    })),
    openCards: cards.waiting().filter(({ state }) => state === 'open').length,
    turns: { running: tasksThatAre('running'), waiting: tasksThatAre('sleeping'), paused: tasksThatAre('paused') },
    todayUsd: budget.spentIn(1),
  };
}
