// The console's page for engines: which one takes the turns, and how each is started.
import type { Panel, SettingsPage } from '../../console/settings/contract.ts';
import type { Core } from '../../gateway/core.ts';
import { plainText } from '../../i18n/markdown.ts';
import { textOf } from '../../i18n/problem.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { type Definition, definitionOf, engineNames } from './definitions.ts';

const OWN = { value: 'nodgate', label: t('Nodgate (built in)', 'Nodgate（内置）') };
const PROGRAM = ['command', 'args', 'env'];

function stateOf({ argv }: Definition): Pick<Panel, 'status' | 'note'> {
  try {
    argv();
    return { status: { tone: 'good', text: t('Set up', '已配置') } };
  } catch (error) {
    return { status: { tone: 'quiet', text: t('Not set up', '未就绪') }, note: plainText(textOf(error)) };
  }
}

export function engineSettings({ config, home }: Pick<Core, 'config' | 'home'>): SettingsPage {
  const panelOf = (definition: Definition): Panel => {
    const { name, label } = definition;
    const own = config().engines[name];
    return {
      id: `engines.${name}`,
      title: verbatim(label),
      ...stateOf(definition),
      isFolded: true,
      form: { path: ['engines', name], keys: own?.command ? PROGRAM : ['env'], advanced: 'rest', isRemovable: !!own },
    };
  };
  const another: Panel = {
    id: 'new',
    title: t('Another ACP agent', '其他 ACP 智能体'),
    form: { path: ['engines'], newName: '', keys: PROGRAM, advanced: 'rest', omit: ['node'] },
  };
  return {
    name: 'engines',
    title: t('Engines', '引擎'),
    summary: t('Let Claude Code, Codex or another agent do the work', '让 Claude Code、Codex 等智能体来执行任务'),
    groups: () => {
      const all = engineNames(config()).map((name) => definitionOf(name, config(), home));
      const engine = [OWN, ...all.map(({ name, label }) => ({ value: name, label: verbatim(label) }))];
      return [
        { panels: [{ id: 'defaults', form: { path: ['defaults'], keys: ['engine'], choices: { engine } } }] },
        { title: t('How each is started', '各引擎的启动方式'), panels: all.map(panelOf), offers: [another] },
      ];
    },
  };
}
