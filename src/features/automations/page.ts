import type { SchedulesPage } from '../../console/feature-api.ts';
import { actionsOf, GENERAL_CHAT } from '../../console/outbox-messages.ts';
import type { Query } from '../../console/routes.ts';
import type { Automations } from './automations.ts';
import { buttonsFor } from './command.ts';
import type { Runs } from './runs.ts';
import { historyButton, jobText, runText, triggerText } from './views.ts';

const MAX_SCHEDULES = 200;

export function schedulesPage(
  { automations, runs }: { automations: Automations; runs: Runs },
  { language }: Query,
): SchedulesPage {
  return {
    schedules: automations.list({ chat: GENERAL_CHAT, direct: true }, MAX_SCHEDULES, 0).map((automation) => {
      const { id, code, name, state, dueAt, trigger, zone } = automation;
      const actions = actionsOf(buttonsFor(automation), language);
      return {
        ...{ code, name, state },
        nextAt: dueAt ?? undefined,
        when: triggerText(trigger)[language],
        details: jobText(automation)[language],
        runs: runs.latest(id).map((run) => runText(run, zone)[language]),
        actions: actions.filter(({ command }) => command !== historyButton(automation).command),
      };
    }),
  };
}
