import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { costOf } from '../../../src/agent/models/cost.ts';
import { Models, nearestLevel } from '../../../src/agent/models/models.ts';
import { configSchema } from '../../../src/config/schema.ts';
import { silentLog } from '../../support/util.ts';

const direct = { type: 'anthropic', apiKey: 'key' };
const relay = (...models) => ({ ...direct, baseUrl: 'http://127.0.0.1:1', models });
const ids = (models) => models.map(({ id }) => id);

function modelsOf(providers) {
  const config = configSchema.parse({ providers });
  return new Models(() => config, silentLog);
}

const models = modelsOf({ anthropic: direct });
const claude = (name) => models.info(`anthropic/claude-${name}`);

describe('the list', () => {
  test('starts with the newest of each family, and the usual one is the default', () => {
    expect(models.featured().map(({ label }) => label)).toEqual(['Opus 5.6', 'Sonnet 5.6', 'Haiku 5.5', 'Fable 5.2']);
    expect(models.list().slice(0, 4)).toEqual(models.featured());
    expect(models.fallback()).toEqual(claude('sonnet-5-6'));
  });

  test('has the free practice model only while there is no provider', () => {
    const none = modelsOf({});
    expect(ids(none.list())).toEqual(['practice/practice']);
    expect(none.resolve('Practice').model).toEqual(none.fallback());
    expect(costOf(none.info('practice/practice'), { input: 9, cacheRead: 9, cacheWrite: 9, output: 9 })).toBe(0);
    expect(models.info('practice/practice')).toBeUndefined();
  });

  test("is added to by the config, which alone defines a relay's", () => {
    const more = modelsOf({ anthropic: { ...direct, models: ['claude-sonnet-6', 'claude-opus-5'] } });
    expect(more.list()).toHaveLength(models.list().length + 1);
    expect(more.fallback().label).toBe('Sonnet 6');
    const relayed = modelsOf({ relay: relay('glm-5', 'claude-opus-4-8') });
    expect(ids(relayed.list())).toEqual(['relay/glm-5', 'relay/claude-opus-4-8']);
    expect(relayed.fallback().id).toBe('relay/glm-5');
  });

  test('has nothing of a provider that is not configured', async () => {
    for (const id of ['other/claude-opus-5', 'constructor/x', 'anthropic/', 'opus']) {
      expect(models.info(id)).toBeUndefined();
    }
    await expect(modelsOf({}).provider(claude('opus-5'))).rejects.toThrow(/"anthropic".*\/model/);
  });
});

describe('a rough name', () => {
  test.each([
    ['opus', 'opus-5-6'],
    [' OPUS ', 'opus-5-6'],
    ['claude opus', 'opus-5-6'],
    ['最新的 opus', 'opus-5-6'],
    ['Anthropic/haiku', 'haiku-5-5'],
    ['Opus 5.5', 'opus-5-5'],
    ['opus-5-5', 'opus-5-5'],
    ['ｏｐｕｓ５．５', 'opus-5-5'],
    ['opus55', 'opus-5-5'],
    ['opus 5', 'opus-5'],
    ['claude-haiku-4-5-20251001', 'haiku-4-5'],
    ['anthropic/claude-opus-7', 'opus-7'],
  ])('"%s" is %s', (name, model) => {
    expect(models.resolve(name)).toEqual({ model: claude(model) });
  });

  test.each(['', 'claude', 'gpt-9', '最好的', '99'])('"%s" offers the featured models', (name) => {
    expect(models.resolve(name)).toEqual({ candidates: models.featured() });
  });

  test('that is unclear offers what it could mean', () => {
    expect(models.resolve('5.6').candidates).toEqual([claude('opus-5-6'), claude('sonnet-5-6')]);
    expect(models.resolve('haiku 4').candidates).toEqual([claude('haiku-4-5')]);
    expect(models.resolve('other/opus')).toEqual({ candidates: [claude('opus-5-6')] });
    expect(models.resolve('opus or sonnet').candidates).toEqual([claude('opus-5-6'), claude('sonnet-5-6')]);
    expect(models.resolve('haiku 9').candidates).toEqual([claude('haiku-5-5'), claude('haiku-4-5')]);
  });

  const served = ['anthropic/claude-opus-4.8', 'claude-haiku-4-5', 'claude-haiku-4-5-thinking', 'MiniMax-M3'];
  const two = modelsOf({ anthropic: direct, 中转: relay(...served) });

  test("means the maker's own provider, and never chooses between relays", () => {
    expect(two.resolve('opus').model.id).toBe('anthropic/claude-opus-5-6');
    expect(two.resolve('claude-haiku-4-5').model.provider).toBe('anthropic');
    const relays = modelsOf({ a: relay(...served), b: relay(...served) });
    expect(ids(relays.resolve('opus').candidates)).toEqual([`a/${served[0]}`, `b/${served[0]}`]);
    expect(two.resolve('中转/opus').model.model).toBe(served[0]);
    expect(two.resolve('minimax').model.model).toBe('MiniMax-M3');
  });

  test('means the plain model rather than a variant of it', () => {
    expect(two.resolve('中转/haiku').model.model).toBe('claude-haiku-4-5');
    expect(two.resolve('haiku thinking').model.model).toBe('claude-haiku-4-5-thinking');
  });

  test('finds every model by its id, and by its label', () => {
    for (const model of two.list()) expect(two.resolve(model.id)).toEqual({ model });
    for (const model of models.list()) expect(models.resolve(model.label)).toEqual({ model });
  });

  test('always leads to something usable', () => {
    const piece = fc.oneof(fc.string(), fc.constantFrom('opus', 'claude', '/', '5', '.', 'anthropic/', '中转/'));
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const { model, candidates = [model] } = two.resolve(pieces.join(''));
        expect(candidates).not.toEqual([]);
        for (const each of candidates) expect(two.info(each.id)).toEqual(each);
      }),
    );
  });
});

describe('facts', () => {
  test('of a model outside the catalogue come from its family', () => {
    expect(claude('haiku-6')).toMatchObject({ label: 'Haiku 6', price: claude('haiku-5-5').price });
    expect(claude('sonnet-4-5-20250929')).toMatchObject({ label: 'Sonnet 4.5', contextTokens: 200_000 });
  });

  test.each(['claude-opus-9', 'claude-saga-1', 'mystery'])('never make %s free', (model) => {
    expect(Object.values(models.info(`anthropic/${model}`).price).every((usd) => usd > 0)).toBe(true);
  });

  test.each([
    ['opus-5-6', 'off', 'low'],
    ['haiku-5-5', 'off', 'off'],
    ['haiku-6', 'off', 'low'],
    ['sonnet-4-6', 'xhigh', 'max'],
    ['haiku-4-5', 'max', 'high'],
  ])('say that %s at %s really runs at %s', (model, asked, real) => {
    expect(nearestLevel(claude(model), asked)).toBe(real);
  });

  test('price each kind of token, and a long prompt where that costs more', () => {
    const usage = { input: 1000, cacheRead: 99_000, cacheWrite: 0, output: 500 };
    expect(costOf(claude('opus-5-6'), { ...usage, cacheWrite: 2000 })).toBeCloseTo(0.004 + 0.0198 + 0.01 + 0.01, 9);
    expect(costOf(claude('haiku-5-5'), usage)).toBeCloseTo(0.00134, 9);
    expect(costOf(claude('haiku-5-5'), { ...usage, cacheWrite: 80 })).toBeCloseTo(0.00135 * 5, 9);
  });
});
