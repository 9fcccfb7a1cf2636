// The pages that are one form each.
import { fault, ok } from '../../../checks/finding.ts';
import { t } from '../../../i18n/text.ts';
import type { ConsoleParts } from '../../parts.ts';
import type { Form, Group, SettingsPage } from '../contract.ts';

const only = (form: Form) => (): Group[] => [{ panels: [{ id: 'form', form }] }];

export const spendingPage: SettingsPage = {
  name: 'spending',
  title: t('Spending limits', '花费上限'),
  summary: t('Where a task stops and asks whether to go on', '任务花到多少时暂停，并询问是否继续'),
  groups: only({ path: ['limits'], keys: ['turnUsd', 'dayUsd', 'turnSteps', 'contextTokens'], advanced: 'rest' }),
};

export function sandboxPage({ probe }: Pick<ConsoleParts, 'probe'>): SettingsPage {
  return {
    name: 'sandbox',
    title: t('Sandbox', '沙箱'),
    summary: t('Limits for scripts and commands', '脚本和命令的运行限制'),
    groups: only({
      path: [],
      keys: ['sandbox.commands', 'sandbox.memoryMb', 'python.indexUrl'],
      testLabel: t('Test the sandbox', '测试沙箱'),
      test: async () => {
        const sandbox = await probe.retry();
        return sandbox.works
          ? ok(t('The sandbox works on this computer.', '这台电脑上的沙箱可以正常使用。'))
          : fault(sandbox.problem);
      },
    }),
  };
}

export const generalPage: SettingsPage = {
  name: 'general',
  title: t('General', '通用'),
  summary: t('Language, time zone and folders', '语言、时区和文件夹'),
  groups: only({
    path: [],
    keys: ['language', 'timezone', 'defaults.workspace', 'projects', 'notes.folder'],
    advanced: ['sessions.folder', 'logLevel'],
    choices: { timezone: Intl.supportedValuesOf('timeZone') },
  }),
};
