// What init finds out about providers on this machine, and their sections.
import { endpointOf } from '../../agent/models/catalogue/endpoint.ts';
import { fetchList } from '../../agent/models/catalogue/listing.ts';
import type { ProviderCatalogue } from '../../agent/models/catalogue/provider-catalogue.ts';
import { VENDORS } from '../../agent/models/catalogue/vendors.ts';
import type { Field } from '../../channels/setup-contract.ts';
import { ok, withDeadline } from '../../checks/finding.ts';
import { checkKey, checkModel } from '../../checks/provider.ts';
import { IMPLIED_SECTIONS } from '../../config/schema/variables.ts';
import { t, verbatim } from '../../i18n/text.ts';
import type { Section } from './sections.ts';

export function needsKey(provider: string): boolean {
  return !Object.entries(VENDORS).some(([name, { isLocal }]) => name === provider && isLocal);
}

export function keyVariableOf(provider: string): string | undefined {
  return IMPLIED_SECTIONS.find(({ group, name }) => group === 'providers' && name === provider)?.required.apiKey;
}

/** Reads OLLAMA_HOST as Ollama does: the scheme and the port may be left out. */
export function ollamaAddress({ OLLAMA_HOST }: NodeJS.ProcessEnv): string {
  const host = (OLLAMA_HOST?.trim() || 'localhost')
    .replace(/\/+$/, '')
    .replace(/^(\w+:\/\/)?(0\.0\.0\.0|(?=:\d))/, '$1localhost');
  return host.includes('://') ? `${host}/v1` : `http://${host}${/:\d+$/.test(host) ? '' : ':11434'}/v1`;
}

export async function isOllamaAt(baseUrl: string): Promise<boolean> {
  const { level } = await withDeadline(async () => {
    await fetchList(endpointOf('ollama', { type: 'openai', baseUrl, models: [], stallSeconds: 1 }));
    return ok(verbatim(baseUrl));
  }, 1);
  return level === 'ok';
}

/** `onCatalogue` is called with the provider's models. */
export function providerSection(
  name: string,
  fields: readonly Field[],
  onCatalogue: (catalogue: ProviderCatalogue) => void,
): Section {
  return {
    path: ['providers', name],
    fields,
    test: (config) => {
      const settings = config.providers[name];
      if (!settings) throw new Error(`providers.${name} is missing`);
      return checkKey(config, name, settings, onCatalogue);
    },
  };
}

export const MODEL_SECTION: Section = {
  path: ['defaults'],
  fields: [{ key: 'model', label: t('Model, as provider/model', '模型（写成 服务商/模型）') }],
  isLocal: true,
  test: (config) => checkModel(config, config.defaults.model ?? ''),
};
