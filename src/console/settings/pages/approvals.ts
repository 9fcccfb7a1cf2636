import { siteOf } from '../../../approval/sites.ts';
import { type Finding, fault, ok } from '../../../checks/finding.ts';
import { typedPath } from '../../../commands/parse.ts';
import { refuseUnknownTool } from '../../../commands/rules.ts';
import type { Config } from '../../../config/schema.ts';
import { joined, type Text, t } from '../../../i18n/text.ts';
import { isFolder, realPath, tildePath } from '../../../system/paths.ts';
import { projectOf } from '../../../system/project.ts';
import type { ConsoleParts } from '../../parts.ts';
import type { Panel, PanelAction, Row, SettingsPage } from '../contract.ts';

type Dependencies = Pick<ConsoleParts, 'config' | 'toolbox' | 'trust' | 'sites' | 'gate' | 'probe'>;

function removal(id: string, name: string, remove: () => unknown): PanelAction[] {
  const run = (): Finding => {
    remove();
    return ok(t('Removed.', '已移除。'));
  };
  return [{ id, label: t('Remove', '移除'), removes: name, run }];
}

function rulesPanel({ config, toolbox }: Dependencies): Panel {
  const rulesIn = ({ approval: { deny, ask, allow } }: Config): string[] => [...deny, ...ask, ...allow];
  const { defaults, approval } = config();
  const areIdle = defaults.mode !== 'custom' && approval.ask.length + approval.allow.length > 0;
  return {
    id: 'rules',
    note: areIdle
      ? t(
          '⚠️ The Ask and Allow rules apply only in custom mode, and new sessions start in another.',
          '⚠️ “询问”和“允许”规则只在自定义模式下生效，而新会话目前使用其他模式。',
        )
      : undefined,
    form: {
      path: [],
      keys: ['defaults.mode', 'approval.base', 'approval.deny', 'approval.ask', 'approval.allow'],
      advanced: ['approval.deferSeconds', 'approval.consoleDeferSeconds', 'approval.expireMinutes'],
      check: (draft) => {
        for (const rule of rulesIn(draft)) if (!rulesIn(config()).includes(rule)) refuseUnknownTool(rule, toolbox);
      },
    },
  };
}

const TESTER: Panel = {
  id: 'tester',
  actions: [
    {
      id: 'test',
      label: t('Test', '测试'),
      input: {
        label: t('A command, an address, or tool:argument', '命令、网址，或 工具名:参数'),
        placeholder: 'git push',
      },
      run: ({ input, command }) => command('rules', `test ${input}`),
    },
  ],
};

async function trustProject({ trust, gate, probe }: Dependencies, typed: string): Promise<Finding> {
  const path = typedPath(typed);
  if (!path.startsWith('/') || !isFolder(path))
    return fault(
      t(
        'There is no such folder. Give a full path, or one that starts with ~/.',
        '没有这个文件夹。请填写完整路径，或以 ~/ 开头的路径。',
      ),
    );
  const project = projectOf(realPath(path, '/'));
  const [shown, why] = [tildePath(project), gate.projects.whyUntrustable(project)];
  if (why) return fault(t(`${shown} cannot be trusted: ${why.en}.`, `无法信任 ${shown}：${why.zh}。`));
  const sandbox = await probe.retry();
  if (!sandbox.works)
    return fault(
      joined([
        t('Trust needs a sandbox, and none works here.', '信任项目需要沙箱，而这台电脑上没有可用的沙箱。'),
        sandbox.problem,
      ]),
    );
  trust.add(project);
  return ok(t(`${shown} is trusted.`, `已信任 ${shown}。`));
}

function projectRows({ trust }: Dependencies, project: string): Row[] {
  const title = tildePath(project);
  const grants = (kind: 'site' | 'secret', detail: Text): Row[] =>
    trust.grants(project, kind).map((name) => {
      const id = JSON.stringify([project, name]);
      return {
        id,
        title: tildePath(name),
        detail,
        actions: removal(id, tildePath(name), () => trust.revoke(project, name)),
      };
    });
  const end: PanelAction = {
    id: project,
    label: t('Stop trusting', '取消信任'),
    removes: title,
    run: ({ command }) => command('trust', `off ${project}`),
  };
  return [
    { id: project, title, actions: [end] },
    ...grants('site', t(`A site that commands in ${title} may reach`, `${title} 中的命令可以访问的网站`)),
    ...grants('secret', t(`A secret file that commands in ${title} may read`, `${title} 中的命令可以读取的机密文件`)),
  ];
}

function projectsPanel(deps: Dependencies): Panel {
  const input = { label: t("A project's folder", '项目所在的文件夹'), placeholder: '~/code/app' };
  return {
    id: 'projects',
    rows: deps.trust.list().flatMap((project) => projectRows(deps, project)),
    actions: [{ id: 'trust', label: t('Trust', '信任'), input, run: (context) => trustProject(deps, context.input) }],
  };
}

function sitesPanel({ sites }: Dependencies): Panel {
  const allow = (typed: string): Finding => {
    const address = /^https?:\/\//i.test(typed) ? typed : `https://${typed}`;
    const host = URL.canParse(address) ? siteOf(new URL(address)) : '';
    if (!/^[\w-]+(\.[\w-]+)+$/.test(host))
      return fault(
        t(
          'Give one host name, such as example.com, with no wildcard.',
          '请填写一个域名，例如 example.com，不能带通配符。',
        ),
      );
    sites.allow(host);
    return ok(t(`${host} is allowed.`, `已允许 ${host}。`));
  };
  const input = { label: t('A site', '网站'), placeholder: 'example.com' };
  return {
    id: 'sites',
    rows: sites
      .list()
      .map((host) => ({ id: host, title: host, actions: removal(`remove ${host}`, host, () => sites.remove(host)) })),
    actions: [{ id: 'allow', label: t('Allow', '允许'), input, run: (context) => allow(context.input) }],
  };
}

export function approvalsPage(deps: Dependencies): SettingsPage {
  return {
    name: 'approvals',
    title: t('Approvals', '审批'),
    summary: t('Rules and their tester, trusted projects, allowed sites', '规则及测试、已信任的项目、已允许的网站'),
    groups: () => [
      {
        title: t('Rules', '规则'),
        note: t('Deny beats Ask, and Ask beats Allow.', '“禁止”优先于“询问”，“询问”优先于“允许”。'),
        panels: [rulesPanel(deps)],
      },
      {
        title: t('What would happen?', '会怎样处理？'),
        note: t(
          'Judged by the saved rules, as in a new session. Nothing is run.',
          '按已保存的规则、以新会话的设置来判断，不会真的执行。',
        ),
        panels: [TESTER],
      },
      {
        title: t('Trusted projects', '已信任的项目'),
        note: t(
          'There, edits and commands run unasked, in a sandbox, and can be undone.',
          '在这些项目里，修改和命令在沙箱中直接执行，不再询问，并且可以撤销。',
        ),
        panels: [projectsPanel(deps)],
      },
      {
        title: t('Allowed sites', '已允许的网站'),
        note: t('The agent opens any address on these without asking.', '助手打开这些网站上的任何地址都不再询问。'),
        panels: [sitesPanel(deps)],
      },
    ],
  };
}
