// What an owner approves of an automation, beside its text and its times: what it watches, and what its task may do. Pure.
import { MODE_NAMES } from '../../agent/labels.ts';
import type { AutomationPermissions } from '../../agent/sessions/session.ts';
import { hostsIn } from '../../approval/address-sources.ts';
import { code, fenced } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import type { AutomationSpec } from './automations.ts';
import { watchLines } from './watches/views.ts';

const AFTER_A_CHANGE = t(
  'After each change, an agent runs the task that is shown, with these rights:',
  '每次变化后，由助手执行所示任务，权限如下：',
);

const ACCESS = {
  sandbox: t('Its commands run in a sandbox.', '它的命令在沙箱中运行。'),
  full: t(
    '⚠️ **Full access**: no sandbox, and its commands may run project files that were changed unasked.',
    '⚠️ **完全访问**：不在沙箱中，它的命令可能运行未经询问就被修改过的项目文件。',
  ),
};

function permissionLines(
  { agent, mode, workspace, folders, commands, access, sites = [] }: AutomationPermissions,
  task: string,
): Text[] {
  const hosts = hostsIn(task).map(code).join(', ');
  const shown = (path: string): Text => verbatim(code(tildePath(path)));
  const folderTexts = [
    workspace
      ? joined([shown(workspace), t(' (working folder)', '（工作文件夹）')], '')
      : t('its own', '它自己的文件夹'),
    ...folders.map(({ path, readOnly }) => joined([shown(path), readOnly && t(' (read-only)', '（只读）')], '')),
  ];
  const agentText = agent === undefined ? t('default', '默认') : verbatim(code(agent));
  return [
    t(`Agent: ${agentText.en} · Mode: ${MODE_NAMES[mode].en}`, `助手：${agentText.zh} · 模式：${MODE_NAMES[mode].zh}`),
    joined([t('Folders: ', '文件夹：'), joined(folderTexts, ', ')], ''),
    ...(hosts ? [t(`Sites that it opens unasked: ${hosts}`, `可直接访问的网站：${hosts}`)] : []),
    ...(access ? [ACCESS[access]] : []),
    ...(sites.length > 0
      ? [t(`They connect unasked to: ${sites.map(code).join(', ')}`, `命令可直接连接：${sites.map(code).join('、')}`)]
      : []),
    mode === 'full-auto'
      ? t('**Any command runs unasked.**', '**任何命令都不经询问直接执行。**')
      : commands.length > 0
        ? t('These commands run unasked:', '以下命令不经询问直接执行：')
        : t('No command is approved in advance.', '没有预先批准的命令。'),
    ...commands.map((command) => verbatim(fenced(command, 'sh'))),
  ];
}

export function termsOf({ watch, job }: AutomationSpec): Text[] {
  const watching = watch ? watchLines(watch) : [];
  if (job.kind !== 'task') return watching;
  return [...watching, ...(watch ? [AFTER_A_CHANGE] : []), ...permissionLines(job.charter, job.text)];
}
