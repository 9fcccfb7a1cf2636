import type { SchedulesPage } from '../../console/feature-api.ts';
import { actionsOf, GENERAL_CHAT } from '../../console/outbox-messages.ts';
import type { Query } from '../../console/routes.ts';
import type { Automations } from './automations.ts';
import { buttonsFor } from './command.ts';
import type { Runs } from './runs.ts';
import type { Statuses } from './status.ts';
import { emptyHistory, historyButton, jobText, runText, triggerText } from './views.ts';

const MAX_SCHEDULES = 200;

export function schedulesPage(
  { automations, runs, statuses }: { automations: Automations; runs: Runs; statuses: Statuses },
  { language }: Query,
): SchedulesPage {
  return {
    schedules: automations.list({ chat: GENERAL_CHAT, direct: true }, MAX_SCHEDULES, 0).map((automation) => {
      const { id, code, name, state, dueAt, trigger } = automation;
      const status = statuses.of(automation);
      const history = runs.latest(id).map((run) => runText(run, automation));
      const actions = actionsOf(buttonsFor(automation, status), language);
      return {
        ...{ code, name, state },
        nextAt: dueAt ?? undefined,
        status: status.text?.[language],
        isFailing: status.isFailing,
        when: triggerText(trigger)[language],
        details: jobText(automation)[language],
        runs: (history.length > 0 ? history : [emptyHistory(automation)]).map((line) => line[language]),
        actions: actions.filter(({ command }) => command !== historyButton(automation).command),
      };
    }),
  };
}
