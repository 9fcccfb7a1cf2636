// How a watch looks on a card and in a list. Pure.
import { code, fenced, plain } from '../../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../../i18n/text.ts';
import { tildePath } from '../../../system/paths.ts';
import { formatDateTime } from '../trigger.ts';
import type { WatchState } from './next-state.ts';
import type { Watch, WatchedCommand } from './watch.ts';

const FULL_ACCESS = t(
  '⚠️ **Full access**: no sandbox, and it may run project files that were changed unasked.',
  '⚠️ **完全访问**：不在沙箱中，它可能运行未经询问就被修改过的项目文件。',
);

export function targetOf(watch: Watch): string {
  return 'url' in watch ? watch.url : watch.command;
}

function commandLines({ command, cwd, access, sites = [] }: WatchedCommand): (Text | false)[] {
  const [folder, hosts] = [code(tildePath(cwd)), sites.map(code)];
  return [
    t(`Runs unasked, in ${folder}:`, `不经询问，在 ${folder} 运行：`),
    verbatim(fenced(command, 'sh')),
    access === 'full' && FULL_ACCESS,
    access === 'sandbox' && t('It runs in a sandbox, and can only read the folder.', '在沙箱中运行，对该文件夹只读。'),
    hosts.length > 0 && t(`It can connect to: ${hosts.join(', ')}`, `可连接：${hosts.join('、')}`),
  ];
}

export function watchLines(watch: Watch): Text[] {
  const [contains, appears] = [plain(watch.contains ?? ''), plain(watch.appears ?? '')];
  const lines = [
    ...('url' in watch
      ? [
          t(`Opens ${code(watch.url)}`, `访问 ${code(watch.url)}`),
          watch.isPrivate && t('That is on this computer or a private network.', '该地址位于本机或内网。'),
        ]
      : commandLines(watch)),
    t('Tells you when it fails, and when it recovers.', '出现异常和恢复时通知你。'),
    contains !== '' && t(`Without “${contains}”, it counts as failing.`, `找不到“${contains}”即视为异常。`),
    appears !== '' && t(`Also when “${appears}” appears or goes.`, `“${appears}”出现或消失时也会通知。`),
    watch.changes === true && t('Also when its content changes.', '内容变化时也会通知。'),
  ];
  return lines.filter((line) => !!line);
}

export function stateText(state: WatchState | undefined, zone: string): Text {
  if (state?.isOffline) return t('⚪ unknown: this computer is offline', '⚪ 未知：这台电脑没有联网');
  if (!state || state.health === 'unknown') return t('⚪ not checked yet', '⚪ 尚未检查');
  const since = formatDateTime(state.since, zone);
  const health =
    state.health === 'up'
      ? t(`🟢 OK since ${since}`, `🟢 正常（自 ${since}）`)
      : t(`🔴 failing since ${since}`, `🔴 异常（自 ${since}）`);
  return joined([health, state.muted && t('keeps changing', '反复变化中')], ' · ');
}
