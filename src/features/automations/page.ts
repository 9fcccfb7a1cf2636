import type { SchedulesPage } from '../../console/feature-api.ts';
import { offsetIn } from '../../console/http.ts';
import { actionsOf, GENERAL_CHAT } from '../../console/outbox-messages.ts';
import type { Query } from '../../console/routes.ts';
import { joined } from '../../i18n/text.ts';
import type { Automations } from './automations.ts';
import { buttonsFor } from './command.ts';
import type { Runs } from './runs.ts';
import type { Statuses } from './status.ts';
import { emptyHistory, historyButton, jobText, runText, triggerText } from './views.ts';

const PAGE_SIZE = 200;

export function schedulesPage(
  { automations, runs, statuses }: { automations: Automations; runs: Runs; statuses: Statuses },
  { language, before }: Query,
): SchedulesPage {
  const offset = offsetIn(before);
  const found = automations.list({ chat: GENERAL_CHAT, direct: true }, PAGE_SIZE + 1, offset);
  // In the order of their making, so that no row moves when one is paused or has run.
  const listed = found.slice(0, PAGE_SIZE).sort((a, b) => a.id - b.id);
  return {
    earlier: found.length > PAGE_SIZE ? String(offset + PAGE_SIZE) : undefined,
    schedules: listed.map((automation) => {
      const { id, code, name, state, dueAt, trigger, zone, watch } = automation;
      const status = statuses.of(automation);
      // The page's badge already says paused or finished.
      const saysMore = state === 'active' || status.isRunning || status.isFailing;
      const history = runs.latest(id).map((run) => runText(run, automation));
      const actions = actionsOf(buttonsFor(automation, status), language);
      return {
        ...{ code, name, zone, isWatch: !!watch, state: status.isRunning ? 'active' : state },
        nextAt: dueAt ?? undefined,
        isFailing: status.isFailing,
        when: joined([triggerText(trigger), saysMore && status.text], ' · ')[language],
        details: jobText(automation)[language],
        runs: (history.length > 0 ? history : [emptyHistory(automation)]).map((line) => line[language]),
        actions: actions.filter(({ command }) => command !== historyButton(automation).command),
      };
    }),
  };
}
