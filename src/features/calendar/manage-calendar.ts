import { join } from 'node:path';
import type { Core } from '../../gateway/core.ts';
import { t } from '../../i18n/text.ts';
import { zoneName } from '../../system/calendar.ts';
import { tildePath } from '../../system/paths.ts';
import { type CallContext, defineTool, type Effect, type Tool } from '../../tools/contract.ts';
import { resolvePath } from '../../tools/files/disk.ts';
import type { PreparedAction } from './actions.ts';
import { type CalendarInput, input } from './input.ts';
import type { Reminders } from './reminders.ts';
import type { EventStore } from './store.ts';

const TITLES = {
  list: t('Look at the calendar', '查看日历'),
  add: t('Add an event', '添加日程'),
  update: t('Change an event', '修改日程'),
  delete: t('Delete an event', '删除日程'),
  import: t('Import a calendar', '导入日历'),
  export: t('Export the calendar', '导出日历'),
};

interface Dependencies extends Pick<Core, 'db' | 'config'> {
  events: EventStore;
  reminders: Reminders;
}

/** The file that the action reads or writes, or an empty string. */
function fileOf({ action, path }: CalendarInput, context: CallContext): string {
  if (action === 'export')
    return resolvePath(join(context.folder, 'output', `calendar-${context.callId}.ics`), context);
  if (action !== 'import') return '';
  if (!path) throw new Error('Give the path of the .ics file to import.');
  return resolvePath(path, context);
}

function effectsOf(action: CalendarInput['action'], path: string): Effect[] {
  if (action === 'list') return [];
  if (action === 'export') return [{ kind: 'write', path }];
  return action === 'import' ? [{ kind: 'save' }, { kind: 'read', path }] : [{ kind: 'save' }];
}

export function manageCalendar({ db, config, events, reminders }: Dependencies): Tool {
  return defineTool({
    name: 'manage_calendar',
    description:
      "The owner's calendar: list, add, update or delete events, import an .ics file, or export one to this chat. The gateway sends the reminders by itself.",
    keywords:
      'calendar event meeting appointment agenda birthday remind ics ical 日历 日程 会议 行程 安排 生日 提醒 导入 导出',
    input,
    covers: t('any calendar change, import or export', '日历的修改、导入和导出'),
    plan: (given, context) => {
      if (context.audience !== 'private')
        throw new Error("The calendar is private. Use it in an owner's private chat.");
      const { action } = given;
      const path = fileOf(given, context);
      const prepare = async (): Promise<PreparedAction> => {
        const { CalendarActions } = await import('./actions.ts');
        const actions = new CalendarActions(events, context.address, zoneName(config().timezone));
        if (action === 'import') return actions.import(path);
        return action === 'export' ? actions.export(given.id, path) : actions[action](given);
      };
      let previewed: PreparedAction | undefined;
      return {
        title: TITLES[action],
        subject: path ? tildePath(path) : (given.title ?? given.from ?? ''),
        effects: effectsOf(action, path),
        atomic: action !== 'export',
        preview: async () => {
          previewed = await prepare();
          return previewed.preview;
        },
        run: async (signal) => {
          const { commit, ...result } = await (previewed ?? (await prepare())).finish(signal);
          if (!commit) return result;
          return {
            ...result,
            commit: () => {
              commit();
              db.afterCommit(() => reminders.arm());
            },
          };
        },
      };
    },
  });
}
