import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { ConfigDocument } from '../../src/config/document.ts';
import { load } from '../../src/config/load.ts';
import { Problem } from '../../src/i18n/problem.ts';
import { scratchFolder } from '../support/util.ts';
import { API_KEY, BOT_TOKEN, loaded, refusal } from './support.ts';

const telegram = (settings) => ({ channels: { telegram: { token: BOT_TOKEN, ...settings } } });
const robot = (settings) => ({ notify: { targets: { feishu: { url: 'https://robot.test/hook/x', ...settings } } } });

describe('what people write', () => {
  const sample = '{\n  // 工作目录\n  "$schema": "x",\n  "defaults": { "workspace": "/srv/项目", /* é */ },\n}\n';

  test.each([
    ['UTF-8', Buffer.from(sample)],
    ['a BOM and CRLF', Buffer.from(`\ufeff${sample.replaceAll('\n', '\r\n')}`)],
    ['UTF-16 LE', iconv.encode(sample, 'utf16-le', { addBOM: true })],
    ['UTF-16 BE', iconv.encode(sample, 'utf16-be', { addBOM: true })],
    ['UTF-16 without a BOM', iconv.encode(sample, 'utf16-le')],
    ['GBK', iconv.encode(sample, 'gbk')],
    ['no-break and full-width spaces', sample.replaceAll('  ', '\u00a0\u3000')],
  ])('loads with %s', (_, bytes) => {
    expect(loaded(bytes).defaults.workspace).toBe('/srv/项目');
  });

  test.each([[undefined], [''], ['// nothing yet\n']])('%j is no config', (text) => {
    expect(loaded(text)).toMatchObject({ providers: {}, approval: { base: 'ask' }, limits: { turnUsd: 2 } });
  });

  test('case, separators and pasted spaces do not matter', () => {
    const config = loaded({
      timezone: 'asia/shanghai',
      defaults: { mode: ' Full_Auto', thinking: 'XＨIGH' },
      approval: { deny: 'run_bash: git\u00a0push ', allow: null },
      ...telegram({ token: ` ${BOT_TOKEN}\u200b\n`, apiRoot: ' https://tg.test/ ', proxy: '127.0.0.1:7890' }),
      ...robot({ secret: '', keyword: 42, chats: ['Telegram:-100', 'terminal'] }),
    });
    expect(config).toMatchObject({
      timezone: 'Asia/Shanghai',
      defaults: { mode: 'full-auto', thinking: 'xhigh' },
      approval: { deny: ['run_bash:git push'], allow: [] },
      channels: { telegram: { token: BOT_TOKEN, apiRoot: 'https://tg.test', proxy: 'http://127.0.0.1:7890' } },
    });
    expect(config.notify.targets.feishu).toEqual({
      type: 'feishu',
      url: 'https://robot.test/hook/x',
      keyword: '42',
      chats: ['telegram:-100', 'terminal'],
      includeAnswer: false,
    });
  });

  test('an id written as a number keeps every digit', () => {
    fc.assert(
      fc.property(fc.bigInt(-(10n ** 24n), 10n ** 24n), (id) => {
        const text = `{"channels": {"telegram": {"token": "t", "allowFrom": [${id}, " ${id} "]}}}`;
        expect(load(new ConfigDocument(text), new Map()).config.channels.telegram.allowFrom).toEqual([
          `${id}`,
          `${id}`,
        ]);
      }),
    );
  });
});

describe('variables', () => {
  test('come from the environment, then from .env, for any kind of setting', () => {
    const config = loaded(
      {
        defaults: { workspace: '${ROOT}/${APP}' },
        limits: { dayUsd: '${CAP}' },
        approval: { deny: ['run_bash:echo $${ROOT}'] },
        ...robot({ includeAnswer: '${ANSWER}', keyword: '${WORD}' }),
      },
      {
        env: { ROOT: '/srv', CAP: '' },
        dotenv:
          'ROOT=/no\r\n  # note\r\nexport APP = "my app" # x\r\n  \r\nCAP=7.5 # a day\r\nANSWER=False\r\nWORD=a#$&',
      },
    );
    expect(config.defaults.workspace).toBe('/srv/my app');
    expect(config.limits.dayUsd).toBe(7.5);
    expect(config.approval.deny).toEqual(['run_bash:echo ${ROOT}']);
    expect(config.notify.targets.feishu).toMatchObject({ includeAnswer: false, keyword: 'a#$&' });
  });

  test('an unset one is named once, with its line', () => {
    const { en, zh } = refusal('{\n"limits": {\n"dayUsd": "${CAP}"}}');
    expect(en).toMatch(/^config.json, line 3: limits.dayUsd needs CAP, which is not set\.[^\n]+$/);
    expect(zh).toMatch(/第 3 行.*CAP 未设置/);
  });

  const env = { TELEGRAM_BOT_TOKEN: BOT_TOKEN, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: 'https://relay.test' };

  test('well-known ones are enough with no config', () => {
    expect(loaded(undefined, { env })).toMatchObject({
      channels: { telegram: { token: BOT_TOKEN, allowFrom: [] } },
      providers: { anthropic: { type: 'anthropic', apiKey: API_KEY, baseUrl: 'https://relay.test' } },
    });
    expect(loaded(undefined, { env: { ANTHROPIC_BASE_URL: 'https://relay.test' } }).providers).toEqual({});
  });

  test('well-known ones fill gaps, override nothing, and go to no other provider', () => {
    const other = { type: 'anthropic', baseUrl: 'https://other.test' };
    const config = loaded(
      { channels: { telegram: { allowFrom: [1] } }, providers: { other, anthropic: { apiKey: 'mine' } } },
      { env },
    );
    expect(config.channels.telegram).toMatchObject({ token: BOT_TOKEN, allowFrom: ['1'] });
    expect(config.providers.anthropic.apiKey).toBe('mine');
    expect(config.providers.other.apiKey).toBeUndefined();
  });
});

describe('faults', () => {
  test('each is given with its line and the nearest right word, in both languages', () => {
    expect(refusal('{\r\n"aproval": {},\r\n"defaults": {\r\n"mode": "full-atuo"}}')).toEqual({
      en:
        'config.json, line 2: "aproval" is not a setting. Did you mean "approval"?\n' +
        'config.json, line 4: defaults.mode cannot be "full-atuo". Did you mean "full-auto"? ' +
        'Choose from: ask, auto-edit, full-auto, custom.',
      zh:
        'config.json 第 2 行：没有 "aproval" 这个设置。是不是想写 "approval"？\n' +
        'config.json 第 4 行：defaults.mode 不能是 "full-atuo"。是不是想写 "full-auto"？可选：ask、auto-edit、full-auto、custom。',
    });
  });

  test.each([
    [telegram({ allow_from: [] }), 'Did you mean "allowFrom"?'],
    [{ mode: 'ask' }, 'It belongs at defaults.mode.'],
    [{ channels: { icq: {} } }, 'There are: telegram'],
    [{ channels: { telegram: {} } }, 'channels.telegram.token is missing'],
    [{ providers: { work: {} } }, 'providers.work.type is missing. Choose from: anthropic'],
    [{ timezone: 'Asia/Shangai' }, 'Did you mean "Asia/Shanghai"?'],
    [{ timezone: 'Tokyo' }, 'Did you mean "Asia/Tokyo"?'],
    [{ defaults: { workspace: 'code/app' } }, 'Give a full path'],
    [{ limits: { dayUsd: '$5' } }, 'Give a plain number'],
    [{ limits: { dayUsd: 0 } }, 'Give more than 0'],
    [{ limits: { turnSteps: 1.5 } }, 'Give a whole number'],
    [{ approval: { deny: ['git push'] } }, 'approval.deny cannot be "git push". A rule is'],
    [{ approval: { deny: ['run bash:rm'] } }, 'A rule is'],
    [{ approval: { allow: ['run_bash:'] } }, 'A rule is'],
    [{ approval: { allow: ['*_file'] } }, 'A rule is'],
    [telegram({ pollSeconds: 99 }), 'Give at most 50'],
    [telegram({ allowFrom: ['@alice'] }), 'one id per entry'],
    [telegram({ allowFrom: '1001, 1002' }), 'one id per entry'],
    [telegram({ token: '你的 token' }), 'Paste it again'],
    [telegram({ apiRoot: 'tg.test' }), 'starts with https://'],
    [telegram({ proxy: 'socks5://127.0.0.1:1080' }), 'SOCKS proxies are not supported'],
    [robot({ chats: ['telegarm:5'] }), 'Did you mean "telegram"?'],
    ['[]', 'Give settings in { }'],
    ['{"__proto__": {"language": "zh"}}', '"__proto__" is not a setting'],
    ['{"approval": {"deny": [],\n"deny": []}}', 'line 2: "deny" is already set on line 1'],
    ['{\n“language”: "zh"}', 'line 2: “ is a full-width or curly mark. Type a plain "'],
    ['{"language”: "zh"}', '” is a full-width'],
    ['{"language"："zh"}', '： is a full-width'],
    ['{"language": "zh"，\n"timezone": "UTC"}', 'line 1: ， is a full-width'],
    ['{"language": "zh" // 语言，可选\n"timezone": "UTC"}', 'line 2: A comma is missing'],
    ['{"defaults": {"workspace": "C:\\code"}}', 'each backslash twice'],
    ["{'language': 'zh'}", 'double quotes'],
    ['{"defaults": {}', 'closing } is missing'],
    [Buffer.from('{"defaults": {"workspace": "/home/müller"}}', 'latin1'), 'Save it as UTF-8'],
  ])('%j is refused: %s', (config, advice) => {
    const { en, zh } = refusal(config);
    expect(en).toContain(advice);
    expect(zh).toMatch(/\p{Script=Han}/u);
  });

  test('a folder in place of the file is named', () => {
    const home = scratchFolder();
    mkdirSync(join(home, 'config.json'));
    expect(refusal(undefined, { home }).en).toContain('config.json cannot be read (EISDIR)');
  });

  test.each([
    [{ channels: { telegram: BOT_TOKEN } }],
    [{ channels: { telegram: { [BOT_TOKEN]: true } } }],
    [{ channels: { telegram: { tokn: BOT_TOKEN } } }],
    [{ providers: { [API_KEY]: {} } }],
    [{ providers: { anthropic: API_KEY } }],
    [telegram({ token: `Bearer ${API_KEY}` })],
    [telegram({ proxy: 'socks5://me:hunter2@proxy.test' })],
    [{ language: '${WORD}' }],
    [`{"channels": {"telegram": {"token": ${BOT_TOKEN}}}}`],
  ])('the refusal of %j shows no secret', (config) => {
    expect(JSON.stringify(refusal(config, { env: { WORD: 'hunter2' } }))).not.toMatch(/AAF3kd9s|Zq81mVx7|hunter2/);
  });

  test('damaged text either loads or gets a Problem', () => {
    const text = JSON.stringify({ ...telegram({ allowFrom: [1, '2'] }), ...robot({}), limits: { dayUsd: 3 } }, null, 1);
    const piece = fc.constantFrom('', '"', '{', '}', '[', ']', ',', ':', '//', '/*', 'null', '\\', '，', '${X}');
    fc.assert(
      fc.property(fc.nat(text.length), fc.nat(12), piece, (at, cut, put) => {
        try {
          return 'limits' in load(new ConfigDocument(text.slice(0, at) + put + text.slice(at + cut)), new Map()).config;
        } catch (error) {
          return error instanceof Problem;
        }
      }),
      { numRuns: 1000 },
    );
  });
});
