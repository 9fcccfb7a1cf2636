// No test here connects to a provider that has its usual address.
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { endpointOf } from '../../../src/agent/models/catalogue/endpoint.ts';
import { costOf } from '../../../src/agent/models/cost.ts';
import { Models } from '../../../src/agent/models/models.ts';
import { configSchema } from '../../../src/config/schema.ts';
import { loaded } from '../../config/support.ts';
import { FakeAnthropic } from '../../fakes/anthropic.ts';
import { FakeOpenAI } from '../../fakes/openai.ts';
import { eventually, scratchFolder, silentLog } from '../../support/util.ts';

const ids = (models) => models.map(({ id }) => id);
const at = (fake) => ({ apiKey: fake.apiKey, baseUrl: fake.url });
const MILLION = { input: 1_000_000, cacheRead: 0, cacheWrite: 0, output: 0 };

function modelsOf(providers, path?) {
  const config = configSchema.parse({ providers });
  return new Models(() => config, silentLog, path);
}

function setClock(time) {
  vi.setSystemTime(time);
  onTestFinished(() => vi.useRealTimers());
}

const names = ['anthropic', 'deepseek', 'qwen', 'kimi', 'glm', 'minimax', 'openrouter', 'openai', 'gemini'];
const all = modelsOf(Object.fromEntries(names.map((name) => [name, { apiKey: 'key' }])));

describe('a provider', () => {
  test.each([
    ['DEEPSEEK', 'deepseek/deepseek-flash'],
    ['DASHSCOPE', 'qwen/qwen4-max'],
    ['MOONSHOT', 'kimi/kimi-k3.1-pro'],
    ['ZHIPUAI', 'glm/glm-5.4'],
    ['MINIMAX', 'minimax/MiniMax-M4'],
    ['OPENROUTER', 'openrouter/anthropic/claude-sonnet-5.5'],
    ['OPENAI', 'openai/gpt-6.2-sol'],
    ['GEMINI', 'gemini/gemini-3.8-flash'],
  ])('needs nothing but %s_API_KEY', (vendor, id) => {
    const config = loaded(undefined, { env: { [`${vendor}_API_KEY`]: 'key' } });
    expect(new Models(() => config, silentLog).fallback().id).toBe(id);
  });

  test.each([
    ['Kimi', {}, 'kimi', 'https://api.moonshot.cn/v1'],
    ['mine', { preset: 'ollama' }, 'ollama', 'http://localhost:11434/v1'],
    ['openai', { baseUrl: 'https://api.deepseek.com' }, 'deepseek', 'https://api.deepseek.com'],
    ['mine', { type: 'openai', baseUrl: 'https://api.z.ai' }, 'glm', 'https://api.z.ai/api/paas/v4'],
    ['mine', { type: 'openai', baseUrl: 'https://relay.test' }, undefined, 'https://relay.test/v1'],
    ['qwen', { baseUrl: 'https://relay.test/x/chat/completions' }, 'qwen', 'https://relay.test/x'],
  ])('named %s with %j is %s at %s', (name, settings, vendor, baseUrl) => {
    const { providers } = configSchema.parse({ providers: { [name]: settings } });
    expect(endpointOf(name, providers[name])).toMatchObject({ vendor, baseUrl });
  });

  test.each([
    ['moonshot', 'openai'],
    ['deepseek', 'anthropic'],
  ])('named %s of type %s needs an address, or its key would go to a stranger', (name, type) => {
    expect(() => loaded({ providers: { [name]: { type, apiKey: 'key' } } })).toThrow(`${name}.baseUrl is missing`);
  });

  test("in Anthropic's format has its own maker's models and facts", () => {
    const models = modelsOf({ ds: { type: 'anthropic', baseUrl: 'https://api.deepseek.com/anthropic' } });
    expect(ids(models.list())).toEqual(['ds/deepseek-flash', 'ds/deepseek-v4-pro']);
    const { price, contextTokens, seesImages } = all.info('deepseek/deepseek-flash');
    expect(models.fallback()).toMatchObject({ price, contextTokens, seesImages });
  });
});

describe('a rough name', () => {
  test.each([
    ['opus', 'anthropic/claude-opus-5-6'],
    ['Opus 5.5', 'anthropic/claude-opus-5-5'],
    ['openrouter opus', 'openrouter/anthropic/claude-opus-5.5'],
    ['ds flash', 'deepseek/deepseek-flash'],
    ['DeepSeek V4 Pro', 'deepseek/deepseek-v4-pro'],
    ['deepseek', 'deepseek/deepseek-flash'],
    ['千问', 'qwen/qwen4-max'],
    ['通义千问 flash', 'qwen/qwen3.8-flash'],
    ['kimi', 'kimi/kimi-k3.1-pro'],
    ['k3', 'kimi/kimi-k3'],
    ['智谱', 'glm/glm-5.4'],
    ['glm5.3', 'glm/glm-5.3'],
    ['minimax', 'minimax/MiniMax-M4'],
    ['gpt', 'openai/gpt-6.2-sol'],
    ['gemini', 'gemini/gemini-3.8-flash'],
    ['minimax/MiniMax-M9', 'minimax/MiniMax-M9'],
    ['openrouter/new/Model-1', 'openrouter/new/Model-1'],
  ])('"%s" is %s', (name, id) => {
    expect(all.resolve(name).model?.id).toBe(id);
  });

  test('that several makers use offers each, and every provider has a button', () => {
    expect(ids(all.resolve('pro').candidates)).toEqual([
      'deepseek/deepseek-v4-pro',
      'kimi/kimi-k3.1-pro',
      'gemini/gemini-3.1-pro-preview',
    ]);
    for (const name of ['deepseek-chat', 'deepseek r1', 'deepseek/nope']) {
      expect(ids(all.resolve(name).candidates), name).toEqual(['deepseek/deepseek-flash', 'deepseek/deepseek-v4-pro']);
    }
    expect(all.featured().map(({ provider }) => provider)).toEqual(names);
    for (const model of all.list()) expect(all.resolve(model.id)).toEqual({ model });
  });
});

describe('facts', () => {
  test("halve DeepSeek's price outside its busy hours", () => {
    const costs = ['00:59', '01:00', '04:00', '09:59', '10:00'].map((time) => {
      setClock(`2026-12-25T${time}Z`);
      return costOf(all.info('deepseek/deepseek-flash'), MILLION);
    });
    expect(costs).toEqual([0.15, 0.3, 0.15, 0.3, 0.15]);
  });

  test.each(['2026-12-26', '2026-12-27', '2027-01-01', '2027-10-01'])('halve it all day on %s, a day off', (day) => {
    setClock(`${day}T02:00Z`);
    expect(costOf(all.info('deepseek/deepseek-flash'), MILLION)).toBe(0.15);
  });

  test('of a -highspeed model are those of its base, at twice the price', () => {
    const facts = { contextTokens: 1_000_000, seesImages: true, price: { input: 4, output: 20 } };
    expect(all.info('kimi/kimi-k3.1-pro-highspeed')).toMatchObject(facts);
  });

  test('of a llama.cpp model come from how its server was started', async () => {
    const fake = await FakeOpenAI.start('llamacpp');
    const models = modelsOf({ llamacpp: at(fake) });
    await models.refresh();
    expect(models.fallback()).toMatchObject({ contextTokens: 16_384, seesImages: false, price: { output: 0 } });
  });

  test('make only a local model free', () => {
    const local = modelsOf({ ollama: {} });
    expect(local.info('ollama/deepseek-flash')).toMatchObject({ contextTokens: 4096, price: { output: 0 } });
    for (const model of [local.info('ollama/big:120b-cloud'), all.info('glm/glm-9'), all.info('qwen/mystery')]) {
      expect(costOf(model, MILLION)).toBeGreaterThan(0);
    }
  });

  test('in the config win, and a wrong one is named', () => {
    const entry = { id: 'big', contextTokens: 32_000, seesImages: true, price: { input: 1, output: 2 } };
    const models = modelsOf({ ollama: { models: [{ ...entry, levels: ['high', 'off'] }, 'small'] } });
    expect(ids(models.list())).toEqual(['ollama/big', 'ollama/small']);
    const price = { input: 1, output: 2, cacheRead: 1 };
    expect(models.fallback()).toMatchObject({
      contextTokens: 32_000,
      seesImages: true,
      price,
      levels: ['off', 'high'],
    });
    const typo = { providers: { ollama: { models: [{ id: 'a', contextToken: 9000 }] } } };
    expect(() => loaded(typo)).toThrow('Did you mean "contextTokens"?');
  });
});

describe("a provider's list", () => {
  test('agrees with what is built in, and brings a newer Claude with its abilities', async () => {
    const fake = await FakeAnthropic.start();
    const models = modelsOf({ anthropic: at(fake) });
    const before = models.list();
    await models.refresh();
    for (const model of before) expect(models.info(model.id)).toEqual(model);

    const like = fake.listed.find(({ id }) => id === 'claude-sonnet-5-5');
    fake.listed.push({ ...like, id: 'claude-opus-6', max_input_tokens: 2_000_000 }, 7, { id: null });
    fake.listed.push({ id: 'claude-opus-7', lifecycle: 'retired' });
    await models.refresh();
    expect(models.resolve('opus').model).toMatchObject({ label: 'Opus 6', contextTokens: 2e6, off: 'between_tools' });
  });

  test('of hundreds gives prices and floods nothing', async () => {
    const fake = await FakeOpenAI.start('openrouter');
    const facts = { context_length: 64_000, pricing: { prompt: '0.000002', completion: '0.000008' } };
    const word = (n) => [...String(n)].map((digit) => 'abcdefghij'[digit]).join('');
    fake.listed.push(...Array.from({ length: 400 }, (_, n) => ({ id: `acme/${word(n)}-chat`, ...facts })));
    fake.listed.push({ id: 'openrouter/auto', pricing: { prompt: '-1', completion: '-1' } });
    const models = modelsOf({ openrouter: at(fake) });
    await models.refresh();
    expect([models.featured().length, models.resolve('acme').candidates.length]).toEqual([4, 10]);
    expect(models.resolve('bcd chat').model).toMatchObject({ contextTokens: 64_000, price: { input: 2, output: 8 } });
    expect(costOf(models.info('openrouter/openrouter/auto'), MILLION)).toBeGreaterThan(0);
  });

  test('is fetched once a day, across restarts, and outlives a failure', async () => {
    const fake = await FakeOpenAI.start('ollama');
    const [path, providers] = [`${scratchFolder()}/models.json`, { ollama: at(fake) }];
    writeFileSync(path, '{"broken');
    const first = modelsOf(providers, path);
    expect(first.fallback().id).toBe('practice/practice');
    first.warmUp();
    first.warmUp();
    await eventually('the list', () => readFileSync(path, 'utf8').includes('qwen3:8b'));
    expect(readFileSync(path, 'utf8')).not.toContain(fake.apiKey);

    const second = modelsOf(providers, path);
    second.warmUp();
    await second.provider(second.fallback());
    await fetch(`${fake.url}/models`);
    expect([second.fallback().id, fake.listings]).toEqual(['ollama/qwen3:8b', 1]);

    setClock(Date.now() + 86_400_000);
    second.warmUp();
    await eventually('the next day', () => fake.listings === 2);
    fake.apiKey = 'revoked';
    await second.refresh();
    await second.refresh();
    expect(second.fallback().id).toBe('ollama/qwen3:8b');
  });
});
