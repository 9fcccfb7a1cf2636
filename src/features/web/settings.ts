// The console's page for search engines and page readers.
import { type Finding, fault, ok, withDeadline } from '../../checks/finding.ts';
import { ENGINE_NAMES, type EngineName } from '../../config/schema/web.ts';
import type { Config } from '../../config/schema.ts';
import { keysAt } from '../../config/shape.ts';
import type { KeyRoute, Panel, SettingsPage } from '../../console/settings/contract.ts';
import { type OptionalPanel, optionalSections } from '../../console/settings/panels.ts';
import type { Core } from '../../gateway/core.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { deepseekAccount } from './deepseek-account.ts';
import { ENGINES } from './engines.ts';
import { askEngine } from './searching.ts';

const READERS = { obscura: 'Obscura', deepseek: 'DeepSeek', firecrawl: 'Firecrawl' } as const;

function testEngine(config: Config, name: EngineName): Promise<Finding> {
  return withDeadline(async (signal) => {
    const { hits, failure } = await askEngine(name, 'weather', 3, config, signal);
    if (failure) return fault(t(`The search failed. (${failure})`, `搜索失败。（${failure}）`));
    return ok(t(`The search works. Results: ${hits.length}.`, `搜索正常，得到 ${hits.length} 条结果。`));
  }, config.search.timeoutSeconds + 1);
}

/** Without a key of their own, DeepSeek's search and reader use the provider's. */
function borrowedKeys({ search, fetch, providers }: Config): KeyRoute[] {
  const uses = [
    { name: 'search', section: search, isOn: search.engines?.includes('deepseek') ?? !!search.deepseek },
    { name: 'fetch', section: fetch, isOn: !!fetch.deepseek },
  ];
  return uses.flatMap(({ name, section, isOn }) => {
    const { apiKey, proxy } = deepseekAccount(section.deepseek, providers);
    if (!isOn || !apiKey || section.deepseek?.apiKey) return [];
    return [
      { key: apiKey, path: [name, 'deepseek', 'apiKey'], to: [section.deepseek?.baseUrl, proxy ?? section.proxy] },
    ];
  });
}

export function webSettings({ config }: Pick<Core, 'config'>): SettingsPage {
  const section = (path: [string, string], label: string): Required<Pick<Panel, 'id' | 'title' | 'form'>> => ({
    id: path.join('.'),
    title: verbatim(label),
    form: { path, keys: keysAt(path).slice(0, 1), advanced: 'rest' },
  });
  const engines = (): OptionalPanel[] =>
    ENGINE_NAMES.map((name) => {
      const { form, ...panel } = section(['search', name], ENGINES[name].label);
      return {
        ...panel,
        form: { ...form, test: (draft: Config) => testEngine(draft, name) },
        isOn: !!config().search[name],
      };
    });
  const readers = (): OptionalPanel[] =>
    Object.entries(READERS).map(([name, label]) => ({
      ...section(['fetch', name], label),
      isOn: name in config().fetch,
    }));
  return {
    name: 'web',
    title: t('Search and fetch', '搜索与网页读取'),
    summary: t('Search engines, and readers for pages that resist', '搜索引擎，以及读不了网页时的备用方案'),
    borrowedKeys,
    groups: () => [
      {
        title: t('Search engines', '搜索引擎'),
        note: t(
          'DuckDuckGo needs no key, and is tried last even if it is not added.',
          'DuckDuckGo 不需要密钥，即使不添加也会在最后尝试。',
        ),
        ...optionalSections(engines()),
      },
      {
        title: t('Searching', '搜索'),
        panels: [
          {
            id: 'search',
            form: { path: ['search'], keys: ['count', 'merge', 'proxy'], advanced: ['engines', 'timeoutSeconds'] },
          },
        ],
      },
      {
        title: t('Fetching', '读取网页'),
        panels: [{ id: 'fetch', form: { path: ['fetch'], keys: ['maxMb', 'timeoutSeconds', 'proxy'] } }],
      },
      {
        title: t('Fallback readers', '备用读取方式'),
        note: t('For a public page that the built-in reader cannot read.', '内置方式读不了某个公开网页时使用。'),
        ...optionalSections(readers()),
      },
    ],
  };
}
