// The providers that set-up offers, and what it asks for each.
import { VENDORS } from '../agent/models/catalogue/vendors.ts';
import type { Field } from '../channels/setup-contract.ts';
import type { Preset } from '../config/schema.ts';
import { type Text, t, verbatim } from '../i18n/text.ts';

export interface ProviderSetup {
  name: Text;
  where: Text;
  fields: readonly Field[];
  fixed?: Record<string, string>;
}

const KEY: Field = { key: 'apiKey', label: t('API key', 'API 密钥'), secret: true };
const ADDRESS: Field = { key: 'baseUrl', label: t('API address', 'API 地址') };
const FROM_RELAY = t("The address and the key are on the relay's own site.", '地址和密钥可以在中转站的网站上找到。');

const vendor = (name: Text, site: string): ProviderSetup => ({
  name,
  where: t(`Get a key at https://${site}`, `到 https://${site} 获取密钥`),
  fields: [KEY],
});

const ALL: Record<Preset | 'anthropic' | 'relay' | 'claude-relay', ProviderSetup> = {
  anthropic: vendor(verbatim('Claude'), 'platform.claude.com'),
  deepseek: vendor(verbatim('DeepSeek'), 'platform.deepseek.com'),
  qwen: vendor(t('Qwen', '通义千问'), 'bailian.console.aliyun.com'),
  kimi: vendor(verbatim('Kimi'), 'platform.moonshot.cn'),
  glm: vendor(t('GLM', '智谱 GLM'), 'open.bigmodel.cn'),
  minimax: vendor(verbatim('MiniMax'), 'platform.minimaxi.com'),
  openrouter: vendor(verbatim('OpenRouter'), 'openrouter.ai'),
  openai: vendor(verbatim('OpenAI'), 'platform.openai.com'),
  gemini: vendor(verbatim('Gemini'), 'aistudio.google.com/apikey'),
  ollama: {
    name: verbatim('Ollama'),
    where: t(
      "Ollama's usual context of 4,096 tokens is too small for real work.\nStart it with OLLAMA_CONTEXT_LENGTH=32768, and set contextTokens to match:\nsee docs/start/providers.md.",
      'Ollama 默认只有 4096 token 的上下文，不够实际使用。\n请用 OLLAMA_CONTEXT_LENGTH=32768 启动，并把 contextTokens 设为相同的值，\n详见 docs/start/providers.zh.md。',
    ),
    fields: [ADDRESS],
  },
  llamacpp: {
    name: verbatim('llama.cpp'),
    where: t(
      'Start it with a model that can call tools, and room to work:\nllama-server -m model.gguf --jinja -c 32768',
      '请用支持工具调用的模型启动，并留足上下文：\nllama-server -m model.gguf --jinja -c 32768',
    ),
    fields: [
      { ...ADDRESS, initial: VENDORS.llamacpp.baseUrl },
      { ...KEY, optional: true },
    ],
  },
  relay: {
    name: t("A relay with OpenAI's API", '中转站（OpenAI 接口）'),
    where: FROM_RELAY,
    fields: [ADDRESS, KEY],
    fixed: { type: 'openai' },
  },
  'claude-relay': {
    name: t("A relay with Anthropic's API", '中转站（Anthropic 接口）'),
    where: FROM_RELAY,
    fields: [ADDRESS, KEY],
    fixed: { type: 'anthropic' },
  },
};

export const PROVIDER_SETUPS: ReadonlyMap<string, ProviderSetup> = new Map(Object.entries(ALL));
