import { note } from '../../../checks/finding.ts';
import { checkKey, checkModel } from '../../../checks/provider.ts';
import { PROVIDER_SETUPS } from '../../../checks/provider-setups.ts';
import type { Config } from '../../../config/schema.ts';
import { valueAt } from '../../../config/shape.ts';
import { t, verbatim } from '../../../i18n/text.ts';
import type { ConsoleParts } from '../../parts.ts';
import type { Form, Panel, SettingsPage } from '../contract.ts';
import { freeName, healthOf, instructions } from '../panels.ts';

type Dependencies = Pick<ConsoleParts, 'config' | 'models'>;

const MAX_SUGGESTIONS = 100;

const testKey: Form['test'] = (config, name) => {
  const settings = config.providers[name];
  if (!settings) throw new Error(`providers.${name} is missing`);
  return checkKey(config, name, settings);
};

function modelSuggestions(models: Dependencies['models']): string[] {
  return models
    .list()
    .slice(0, MAX_SUGGESTIONS)
    .map(({ id }) => id);
}

export function providerPanels({ config, models }: Dependencies): Panel[] {
  return Object.entries(config().providers).map(([name, { baseUrl }]) => ({
    id: `providers.${name}`,
    title: PROVIDER_SETUPS.get(name)?.name ?? verbatim(name),
    ...healthOf(models.health.get(name)),
    isFolded: true,
    form: {
      path: ['providers', name],
      keys: baseUrl ? ['baseUrl', 'apiKey'] : ['apiKey'],
      advanced: 'rest',
      isRemovable: true,
      test: testKey,
    },
  }));
}

/** A vendor is offered once. There can be many relays, so each is given a name. */
export function providerOffers({ providers }: Config): Panel[] {
  return [...PROVIDER_SETUPS]
    .filter(([name, { fixed }]) => fixed || !providers[name])
    .map(([name, { name: title, where, fields, fixed }]) => ({
      id: fixed ? `new ${name}` : `providers.${name}`,
      title,
      note: instructions(where),
      form: {
        ...(fixed ? { path: ['providers'], newName: freeName(name, providers) } : { path: ['providers', name] }),
        keys: fields.map(({ key }) => key),
        advanced: 'rest',
        omit: ['type', 'preset'],
        initial: fixed,
        test: testKey,
      },
    }));
}

/** For the models that the config lists. One that is written as a plain id becomes a section when it is saved. */
function modelPanels({ loaded: { config, written } }: ConsoleParts['store']): Panel[] {
  return Object.entries(config.providers).flatMap(([name, { models }]) =>
    models.map(({ id }, at) => {
      const path = ['providers', name, 'models', at];
      const entry = valueAt(written, path);
      return {
        id: `model ${name}/${id}`,
        title: verbatim(`${name}/${id}`),
        isFolded: true,
        form: {
          path,
          keys: ['contextTokens', 'seesImages', 'price.input', 'price.output'],
          advanced: 'rest',
          omit: ['id'],
          initial: { id: typeof entry === 'string' ? entry : id },
          test: (draft) => checkModel(draft, `${name}/${id}`),
        },
      };
    }),
  );
}

export function modelsPage(deps: Dependencies & Pick<ConsoleParts, 'store'>): SettingsPage {
  const { config, models } = deps;
  const testModel: Form['test'] = async (draft) => {
    if (Object.keys(draft.providers).length === 0) return note(t('Add a provider first.', '请先添加服务商。'));
    const { model } = draft.defaults;
    const found = model === undefined ? { model: models.fallback() } : models.resolve(model);
    return checkModel(draft, 'model' in found ? found.model.id : (model ?? ''));
  };
  return {
    name: 'models',
    title: t('Models and keys', '模型与密钥'),
    summary: t('Providers, their keys, and the model that answers', '服务商、密钥，以及默认使用的模型'),
    groups: () => {
      const suggestions = modelSuggestions(models);
      const form: Form = {
        path: ['defaults'],
        keys: ['model', 'fallbackModel', 'thinking'],
        choices: { model: suggestions, fallbackModel: suggestions },
        test: testModel,
      };
      return [
        { title: t('Providers', '服务商'), panels: providerPanels(deps), offers: providerOffers(config()) },
        { title: t('What a new session uses', '新会话的默认值'), panels: [{ id: 'defaults', form }] },
        {
          title: t('Facts about a model', '模型参数'),
          note: t(
            "To set a model's context or price, first list it under its provider's More settings.",
            '如需设置某个模型的上下文长度或价格，请先在服务商的“更多设置”里把它加入模型列表。',
          ),
          panels: modelPanels(deps.store),
        },
      ];
    },
  };
}
