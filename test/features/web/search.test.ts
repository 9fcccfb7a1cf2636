import { describe, expect, test } from 'vitest';
import { ENGINE_NAMES } from '../../../src/config/schema/web.ts';
import { configSchema } from '../../../src/config/schema.ts';
import { webSearch } from '../../../src/features/web/tools.ts';
import { startService } from '../../fakes/web.ts';

const hit = (name, url = `https://${name}.test/?a=1`) => ({ title: `Title ${name}`, url, text: `预算 a<b & ${name}` });

/** DuckDuckGo is always a fake, since it is enabled without being named. */
async function searcher(states, settings = {}, providers = () => ({})) {
  const fakes = {};
  for (const [name, state] of Object.entries({ duckduckgo: {}, ...states }))
    fakes[name] = await startService(name, state);
  const sections = Object.fromEntries(Object.entries(fakes).map(([name, { section }]) => [name, section]));
  const config = configSchema.parse({ search: { ...sections, ...settings }, providers: providers(fakes) });
  const ask = (input) =>
    webSearch(() => config)
      .plan({ query: '预算 &x=1', ...input })
      .run(new AbortController().signal);
  return { ...fakes, config, ask };
}

test('a result that nests too deeply to parse fails its engine', async () => {
  const deep = { ...hit('a'), title: '<div>'.repeat(1_000_000) };
  const world = await searcher({ brave: { hits: [deep] } }, { engines: ['brave'] });
  expect(await world.ask()).toMatchObject({ failed: true, text: expect.stringContaining('takes too long') });
});

test.each(['duckduckgo', 'searxng'])(
  '%s searches for a word that begins with !, and is not redirected',
  async (name) => {
    const world = await searcher({ [name]: { hits: [hit('a')] } }, { engines: [name] });
    expect((await world.ask({ query: '!important css !w a!=b' })).text).toContain('Title a');
    expect(world[name].requests[0].q).toBe("'!important' css '!w' a!=b");
  },
);

test("DuckDuckGo's 303 is not blamed on the config", async () => {
  const { text } = await (await searcher({ duckduckgo: { fault: 303 } })).ask();
  expect(text).toContain('Try other words');
  expect(text).not.toContain('baseUrl');
});

describe.each(ENGINE_NAMES)('%s', (name) => {
  const alone = (state, settings) => searcher({ [name]: state }, { engines: [name], ...settings });

  test('gives its hits as plain text', async () => {
    const world = await alone({ hits: [hit('a'), hit('x', 'javascript:a()'), hit('b'), hit('c')] });
    const { text } = await world.ask({ count: 2 });
    expect(text.split('\n\n').slice(1)).toEqual([
      '1. Title a\nhttps://a.test/?a=1\n预算 a<b & a',
      '2. Title b\nhttps://b.test/?a=1\n预算 a<b & b',
    ]);
    expect(Object.values(world[name].requests[0])).toContain('预算 &x=1');
  });

  test('tells no results from a failure', async () => {
    const world = await alone({});
    expect(await world.ask({ count: 99 })).toEqual({
      text: expect.stringMatching(/^No results/),
      links: { urls: [] },
    });
    for (const [fault, said] of [
      ['bot', /bot check/],
      [503, /503 \(Out of order\).*later/],
      [429, /429/],
    ]) {
      world[name].fault = fault;
      expect(await world.ask()).toEqual({ failed: true, text: expect.stringMatching(said) });
    }
    expect((await world.ask({ query: 'a'.repeat(2001) })).text).toContain('Shorten the query');
  });
});

test('the next engine takes over from one that fails or finds nothing', async () => {
  const world = await searcher({
    tavily: {},
    brave: {},
    deepseek: { hits: [hit('d')] },
    duckduckgo: { hits: [hit('e')] },
  });
  world.config.search.tavily.apiKey = 'wrong';
  expect((await world.ask()).text).toMatch(
    /^Results from DeepSeek.*Tavily failed: HTTP 401 \(Bad key\). Check search.tavily.apiKey/s,
  );
  expect([world.brave.requests.length, world.duckduckgo.requests.length]).toEqual([1, 0]);
  expect((await world.ask({ engine: 'duckduckgo' })).text).toContain('Title e');
  expect((await world.ask({ engine: 'searxng' })).text).toMatch(/Title d.*SearXNG is not enabled/s);
});

test('merging takes the best of each, and each page once', async () => {
  const tavily = { hits: [hit('a'), hit('b')] };
  const brave = { hits: [hit('c'), hit('again', 'http://www.a.test?a=1&utm_source=x#y')] };
  const { text } = await (await searcher({ tavily, brave, duckduckgo: { fault: 'bot' } }, { merge: true })).ask();
  expect(text.match(/Title \w+/g)).toEqual(['Title a', 'Title c', 'Title b']);
  expect(text).toContain('DuckDuckGo failed');
});

test("a DeepSeek provider's key is used at its own address, and only when enabled", async () => {
  const provider = ({ deepseek: { section } }) => ({ deepseek: { ...section, baseUrl: `${section.baseUrl}/v1` } });
  const world = await searcher({ deepseek: { hits: [hit('d')] } }, { deepseek: undefined }, provider);
  expect((await world.ask()).text).toContain('No results from DuckDuckGo');
  world.config.search.deepseek = {};
  expect((await world.ask()).text).toContain('Title d');
});

test('silence and misconfiguration are explained', async () => {
  const world = await searcher({ searxng: { silent: [['google', 'CAPTCHA']] } }, { engines: ['searxng'] });
  expect(await world.ask()).toEqual({ failed: true, text: expect.stringContaining('google: CAPTCHA') });
  world.searxng.fault = 403;
  expect((await world.ask()).text).toContain('settings.yml');
  world.searxng.fault = 'hang';
  world.config.search.timeoutSeconds = 0.05;
  expect((await world.ask()).text).toContain('No answer within');
});
