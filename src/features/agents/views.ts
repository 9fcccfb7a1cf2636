// An agent's limits as text for a card and for /agent.
import type { AgentConfig } from '../../config/schema.ts';
import { code } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { AgentUsage } from './usage.ts';

export function toolLines({ allow, deny }: AgentConfig['tools']): Text[] {
  if (allow?.length === 0) return [t('Tools: none', '工具：无')];
  if (!allow && deny.length === 0) return [t('Tools: all', '工具：全部')];
  const [only, never] = [allow?.map(code), deny.map(code)];
  if (!only) return [t(`Tools: all but ${never.join(', ')}`, `工具：除 ${never.join('、')} 外的全部`)];
  return [
    t(`Tools: only ${only.join(', ')}`, `工具：仅限 ${only.join('、')}`),
    ...(never.length > 0 ? [t(`Never: ${never.join(', ')}`, `禁用：${never.join('、')}`)] : []),
  ];
}

/** What deleting an agent does to those that use it. */
export function deletionWarnings({ sessions, automations }: AgentUsage): Text[] {
  const lines = [
    sessions > 0 &&
      t(
        `Sessions that use it (${sessions}) have no tools until you pick again with /agent.`,
        `有 ${sessions} 个会话在用它，用 /agent 重新选择之前将无法使用工具。`,
      ),
    automations > 0 &&
      t(
        `Automations that use it (${automations}) will be paused when next due. See /schedules.`,
        `有 ${automations} 个自动任务在用它，到点时会被暂停，见 /schedules。`,
      ),
  ];
  return lines.filter((line) => line !== false);
}
