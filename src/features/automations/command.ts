import type { Command } from '../../commands/contract.ts';
import { firstVerb } from '../../commands/parse.ts';
import { clipped } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { type Action, inRows, type Outgoing } from '../../outbox/message.ts';
import type { Automation, Automations, ChatScope } from './automations.ts';
import type { Runs } from './runs.ts';
import type { Scheduler } from './scheduler.ts';
import type { Status, Statuses } from './status.ts';
import {
  ACTION_LABELS,
  button,
  detailsOf,
  emptyHistory,
  historyButton,
  runText,
  type ScheduleAction,
  summaryOf,
} from './views.ts';

const PAGE_SIZE = 8;
const NONE = t(
  'No schedules yet. Just ask, such as “remind me at 9 tomorrow to call Li”.',
  '还没有定时任务。直接说就行，比如“明早 9 点提醒我给李总打电话”。',
);
const USAGE = t(
  '`/schedules run|pause|resume|delete|history <code>`',
  '`/schedules run|pause|resume|delete|history <编号>`：运行、暂停、恢复、删除、查看记录',
);
const SWITCH_HINT = t(
  'In a private chat, `/switch <code>` opens a run, to ask about it.',
  '在私聊中用 `/switch <编号>` 可进入某次运行的会话，继续追问。',
);

interface Dependencies {
  automations: Automations;
  runs: Runs;
  scheduler: Scheduler;
  statuses: Statuses;
}

function isAction(word: string): word is ScheduleAction {
  return Object.hasOwn(ACTION_LABELS, word);
}

export function buttonsFor(automation: Automation, { isRunning }: Status): Action[][] {
  const { state, watch } = automation;
  const actions: (ScheduleAction | false)[] = [
    !(watch && state === 'paused') && 'run',
    state === 'paused' && !isRunning ? 'resume' : (state === 'active' || isRunning) && 'pause',
  ];
  return [
    actions.flatMap((action) => (action ? button(action, automation) : [])),
    [historyButton(automation), { ...button('delete', automation), style: 'danger' }],
  ];
}

export function schedulesCommand({ automations, runs, scheduler, statuses }: Dependencies): Command {
  const summary = (automation: Automation): Text => summaryOf(automation, statuses.of(automation));

  const listing = (scope: ChatScope, page: number): Outgoing => {
    const found = automations.list(scope, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE);
    if (found.length === 0) return page > 1 ? listing(scope, 1) : { text: NONE };
    const shown = found.slice(0, PAGE_SIZE);
    const open = shown.map(({ name, code }) => ({ label: verbatim(clipped(name, 18)), command: `/schedules ${code}` }));
    const more = found.length > PAGE_SIZE ? [{ label: t('More', '下一页'), command: `/schedules ${page + 1}` }] : [];
    return { text: joined(shown.map(summary), '\n\n'), buttons: inRows([...open, ...more], 2) };
  };

  const history = (automation: Automation): Outgoing => {
    const latest = runs.latest(automation.id);
    const lines = latest.map((run) => runText(run, automation));
    const body = lines.length > 0 ? joined(lines) : emptyHistory(automation);
    return {
      text: joined([summary(automation), body, latest.some(({ sessionCode }) => sessionCode) && SWITCH_HINT], '\n\n'),
    };
  };

  const change = (action: ScheduleAction, automation: Automation): Outgoing => {
    scheduler.assertPossible(action, automation);
    scheduler[action](automation);
    const name = plain(automation.name);
    const changed = automations.byCode(automation.code);
    if (!changed) return { text: t(`Deleted **${name}**.`, `已删除 **${name}**。`) };
    if (action === 'run' && changed.watch)
      return { text: t(`Checking **${name}**…`, `正在检查 **${name}**…`), tone: 'quiet' };
    if (action === 'run' && runs.running(changed.id))
      return { text: t(`Started **${name}**.`, `已开始运行 **${name}**。`) };
    return { text: summary(changed), buttons: buttonsFor(changed, statuses.of(changed)) };
  };

  return {
    name: 'schedules',
    summary: t('Reminders, automatic tasks and watches', '提醒、定时任务和监控'),
    isOver: (args) => {
      const [word, rest] = firstVerb(args);
      const automation = automations.byCode(rest);
      if (!automation) return word === 'history' || isAction(word);
      const offered = buttonsFor(automation, statuses.of(automation)).flat();
      return !offered.some(({ command }) => command === `/schedules ${args}`);
    },
    run: ({ args, chat, direct }) => {
      const scope = { chat, direct };
      const [word, rest] = firstVerb(args);
      if (/^(list|\d{0,4})$/.test(word) && !rest) return listing(scope, Number(word) || 1);
      if (word === 'history' || isAction(word)) {
        if (!rest) return { text: USAGE };
        const automation = automations.find(rest, scope);
        return word === 'history' ? history(automation) : change(word, automation);
      }
      const automation = automations.find(word === 'show' && rest ? rest : args, scope);
      const status = statuses.of(automation);
      return { text: detailsOf(automation, status), buttons: buttonsFor(automation, status) };
    },
  };
}
