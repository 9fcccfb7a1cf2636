// How an automation stands just now, for the lists.
import type { Core } from '../../gateway/core.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { Automation } from './automations.ts';
import type { Runs } from './runs.ts';
import type { WatchStates } from './watches/states.ts';
import { stateText } from './watches/views.ts';

const WAITING = t('⏳ waiting until its model can be reached', '⏳ 正在等待模型恢复连接');

export interface Status {
  /** Nothing if it is only waiting for its time. */
  text?: Text;
  isRunning: boolean;
  isFailing: boolean;
}

interface Dependencies extends Pick<Core, 'agent'> {
  runs: Runs;
  states: WatchStates;
}

export class Statuses {
  constructor(private readonly deps: Dependencies) {}

  of({ id, state, zone, watch, trigger }: Automation): Status {
    const { agent, runs, states } = this.deps;
    const sessionId = runs.running(id)?.sessionId;
    const status = { isRunning: !!sessionId, isFailing: false };
    if (watch && state === 'active') {
      const found = states.of(id)?.state;
      return { ...status, text: stateText(found, zone), isFailing: found?.health === 'down' };
    }
    if (sessionId)
      return { ...status, text: agent.isWaitingForModel(sessionId) ? WAITING : t('▶️ running', '▶️ 运行中') };
    if (state === 'paused' && trigger.kind === 'once' && trigger.at <= Date.now())
      return { ...status, text: t('⚠️ not done', '⚠️ 未完成'), isFailing: true };
    return {
      ...status,
      text: { active: undefined, paused: t('⏸ paused', '⏸ 已暂停'), finished: t('finished', '已结束') }[state],
    };
  }
}
