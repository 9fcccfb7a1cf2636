// Checks whether a provider accepts its key, and whether a model answers.
import { pino } from 'pino';
import { type Endpoint, endpointOf } from '../agent/models/catalogue/endpoint.ts';
import { fetchList, type ListedModel } from '../agent/models/catalogue/listing.ts';
import { ProviderCatalogue } from '../agent/models/catalogue/provider-catalogue.ts';
import { ModelError, type ModelFailure, type ModelRequest } from '../agent/models/contract.ts';
import { type ModelInfo, Models } from '../agent/models/models.ts';
import type { Config, ProviderConfig } from '../config/schema.ts';
import { clipped } from '../i18n/format.ts';
import { messageOf, Problem } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import { networkReason } from '../system/http.ts';
import { type Finding, fault, note, ok, warning, withDeadline } from './finding.ts';

/** A local model may first have to be read from the disk. */
const REPLY_SECONDS = 60;

const KEY_WORKS = t('The key works.', '密钥有效。');
const NO_LIST = t(
  'It answers, but has no list of models, so the key is untested. If requests fail, check its address.',
  '地址有响应，但不提供模型列表，密钥尚未验证。如果请求失败，请检查地址。',
);
const REFUSED = t('The request was refused. Check the address and the model.', '请求被拒绝。请检查地址和模型名。');
const ADVICE: Partial<Record<ModelFailure, Text>> = {
  unreachable: t(
    'It cannot be reached. Check the address, the network or the proxy.',
    '连不上。请检查地址、网络或代理。',
  ),
  key: t("The key was not accepted. Copy it again from the provider's site.", '密钥无效。请到服务商的网站重新复制。'),
  balance: t('The account is out of credit. Top it up.', '账户余额不足，请充值。'),
  'plan-limit': t("The plan's allowance is used up for now. Try again later.", '套餐额度暂时用完了，请稍后再试。'),
  busy: t('It is overloaded or not answering. Try again later.', '服务繁忙或没有响应，请稍后再试。'),
  'unknown-model': t('It has no such model. Pick another.', '没有这个模型，请换一个。'),
};

export function modelsIn(config: Config): Models {
  return new Models(() => config, pino({ enabled: false }));
}

function findingOf({ failure, message }: ModelError): Finding {
  const { en, zh } = ADVICE[failure] ?? REFUSED;
  // A refusal of a key often quotes part of it, and half a key is not masked.
  const detail = failure === 'key' ? '' : ` (${clipped(message, 500)})`;
  const text = t(en + detail, zh + detail);
  return failure === 'busy' || failure === 'plan-limit'
    ? warning(text)
    : { ...fault(text), unreachable: failure === 'unreachable' };
}

/** Nothing if the provider answers, but not with a list. */
async function listOf(endpoint: Endpoint): Promise<ListedModel[] | undefined> {
  try {
    return await fetchList(endpoint);
  } catch (error) {
    if (error instanceof Problem) throw error;
    if (messageOf(error) === 'HTTP 401') throw new ModelError('key', '');
    const timedOut = error instanceof Error && error.name === 'TimeoutError';
    if (!timedOut && !(error instanceof TypeError)) return undefined;
    throw new ModelError(
      'unreachable',
      `${new URL(endpoint.baseUrl).host}: ${timedOut ? 'ETIMEDOUT' : networkReason(error)}`,
    );
  }
}

async function sendTestRequest(config: Config, model: ModelInfo, signal: AbortSignal): Promise<void> {
  const request: ModelRequest = {
    model: model.model,
    system: 'This is a connection test.',
    tools: [],
    thinking: 'off',
    messages: [{ role: 'user', blocks: [{ type: 'text', text: 'Reply with OK.' }] }],
  };
  const provider = await modelsIn(config).provider(model);
  await provider.complete(request, { onText: () => {}, onWasted: () => {} }, signal);
}

function explainModelError(error: unknown): Finding {
  if (error instanceof ModelError) return findingOf(error);
  throw error;
}

/** Asks for the list of models, which is free. Only where that proves nothing is a model asked for one word. */
export function checkKey(
  config: Config,
  name: string,
  settings: ProviderConfig,
  onCatalogue?: (catalogue: ProviderCatalogue) => void,
): Promise<Finding> {
  const endpoint = endpointOf(name, settings);
  const check = async (signal: AbortSignal): Promise<Finding> => {
    const listed = await listOf(endpoint);
    const catalogue = new ProviderCatalogue(name, endpoint, listed ?? []);
    onCatalogue?.(catalogue);
    if (listed?.length === 0 && endpoint.vendor === 'ollama')
      return fault(t('It has no models. Get one with "ollama pull".', '还没有任何模型。请先用“ollama pull”下载一个。'));
    // OpenRouter shows its list to anyone.
    if (listed && endpoint.vendor !== 'openrouter')
      return ok(settings.apiKey ? KEY_WORKS : t('It answers.', '连接正常。'));
    const model = catalogue.defaultModel();
    if (!model) return note(NO_LIST);
    await sendTestRequest(config, model, signal);
    return ok(KEY_WORKS);
  };
  return withDeadline((signal) => check(signal).catch(explainModelError));
}

/** Asks the model with this exact `provider/model` for one word. */
export function checkModel(config: Config, id: string): Promise<Finding> {
  return withDeadline(async (signal) => {
    const model = modelsIn(config).info(id);
    if (!model)
      return fault(
        t(`No provider offers ${id}. Give it as provider/model.`, `没有服务商提供 ${id}。请写成 服务商/模型。`),
      );
    return sendTestRequest(config, model, signal).then(
      () => ok(t(`${id} answers.`, `${id} 可以正常回复。`)),
      explainModelError,
    );
  }, REPLY_SECONDS);
}
