import { connect } from 'node:net';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { SendError } from '../../src/channels/contract.ts';
import { createRobot } from '../../src/notify/robots.ts';
import { FakeRobot } from '../fakes/robots.ts';
import { listen, replyJson } from '../support/util.ts';

const ADDRESS = { channel: 'notify', chat: 'team' };
const SECURITY = { secret: 'SECdemo-secret', keyword: '任务' };

const send = (target, markdown = 'Done') => createRobot(target).send(ADDRESS, { kind: 'text', markdown }, 'key');
const setClock = (ms) => vi.setSystemTime(ms);
const wait = (ms) => setClock(Date.now() + ms);

/** The error of a send that must fail. Whatever the cause, it is bilingual and holds no credential. */
async function failureOf(target) {
  const error = await send(target).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SendError);
  expect(error.text.zh).toMatch(/\p{Script=Han}/u);
  expect(inspect(error)).not.toContain(target.url.slice(-20));
  expect(inspect(error)).not.toContain(SECURITY.secret);
  return error;
}

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe.each(['feishu', 'dingtalk', 'wecom'])('a %s robot', (type) => {
  test('shows Markdown as plain words, after the keyword', async () => {
    const robot = await FakeRobot.start(type, SECURITY);
    await send(robot.target, '**构建** passed\nsee [the log](https://example.com/log) and `a_b <x>`');
    expect(await robot.sees('passed')).toEqual({
      text: '[任务] 构建 passed\nsee the log (https://example.com/log) and a_b <x>',
      mentions: [],
    });
  });

  test('needs neither a secret nor a keyword', async () => {
    const robot = await FakeRobot.start(type);
    await send(robot.target);
    expect(robot.messages).toEqual([{ text: 'Done', mentions: [] }]);
  });

  test.each([
    '<at user_id="all">all</at>',
    '<AT id = all></AT>',
    '`<@all>` < @zhangsan>',
    '&lt;@all&gt; \\<@all> <**@all**>',
    '@all @所有人',
    '<a href="https://example.com">safe</a> <font color="info">ok</font>',
    '[Details](dtmd://dingtalkclient/sendMessage?content=y) DTMD://x dt**md**://x',
  ])('keeps %s from acting', async (markdown) => {
    const robot = await FakeRobot.start(type);
    await send(robot.target, markdown);
    expect(robot.messages[0].mentions).toEqual([]);
    expect(robot.messages[0].text).not.toMatch(/<\s*(@|at |a |font)|@all|@所有人|dtmd:/i);
  });

  test('measures exactly what the platform counts', async () => {
    const robot = await FakeRobot.start(type, SECURITY);
    const carrier = createRobot(robot.target);
    const piece = fc.constantFrom('汉', '👩‍💻', '"', '\\', '\n', '\u0001', '\ud83d', '<@a>', '**b**', '&amp;', ' ');
    await fc.assert(
      fc.asyncProperty(fc.array(piece, { maxLength: 60, size: 'max' }), async (pieces) => {
        const start = `x${pieces.join('')}x`;
        const full = start + 'x'.repeat(carrier.limits(ADDRESS).length - carrier.measure(start));
        // Filling can move a first line out of a card's header, so the last few bytes are settled afterwards.
        const exact = full + 'x'.repeat(carrier.limits(ADDRESS).length - carrier.measure(full));
        wait(60_000);
        await send(robot.target, exact);
        await expect(send(robot.target, `${exact}x`)).rejects.toMatchObject({ failure: 'permanent' });
      }),
      { numRuns: 15 },
    );
  });

  test('is never refused at the pace that it declares', async () => {
    const robot = await FakeRobot.start(type);
    const { sends, perMs } = createRobot(robot.target).limits(ADDRESS).pace;
    for (let elapsed = 0; elapsed < 75_000; elapsed += perMs) {
      wait(perMs);
      for (let count = 0; count < sends; count++) await send(robot.target);
    }
    expect(robot.refusals).toEqual([]);
  });

  test('gets through after the wait that a rate limit asks for', async () => {
    const robot = await FakeRobot.start(type);
    wait(0);
    for (let count = createRobot(robot.target).limits(ADDRESS).pace.sends; count > 0; count--) await send(robot.target);
    const { failure, retryAfterMs } = await failureOf(robot.target);
    expect(failure).toBe('retry');
    wait(retryAfterMs);
    await send(robot.target, 'later');
    expect(robot.messages.at(-1).text).toBe('later');
  });

  test('points at the url when the robot is unknown', async () => {
    const robot = await FakeRobot.start(type);
    const error = await failureOf({ ...robot.target, url: `${robot.target.url}0` });
    expect(error).toMatchObject({ failure: 'permanent', message: expect.stringContaining('"url"') });
  });

  test.each([
    [{ code: 77777 }, 'permanent'],
    [{ code: '0' }, 'retry'],
    [{ code: null }, 'retry'],
    ['html', 'retry'],
    ['drop', 'retry'],
    [{ status: 204 }, 'retry'],
    [{ status: 502 }, 'retry'],
    [{ status: 404 }, 'permanent'],
  ])('does not take %j for success', async (fault, failure) => {
    const robot = await FakeRobot.start(type, SECURITY);
    robot.intercept = () => fault;
    expect(await failureOf(robot.target)).toMatchObject({ failure });
    expect(robot.attempts).toHaveLength(1);
  });

  test('masks its address and secret where the platform quotes them', async () => {
    const robot = await FakeRobot.start(type, SECURITY);
    robot.intercept = () => ({ code: 7, message: `no ${robot.token} at ${robot.target.url} for ${robot.secret}` });
    expect((await failureOf(robot.target)).message).toContain('(7 no … at … for …)');
  });
});

describe('signatures', () => {
  test('Feishu signs seconds, in the body', async () => {
    setClock(1_700_000_000_999);
    const robot = await FakeRobot.start('feishu', { secret: 'demo-secret' });
    await send(robot.target);
    expect(robot.attempts[0].json).toMatchObject({
      timestamp: '1700000000',
      sign: 'mYHw2R2SOm8Rw/sne3lQdmz4sOfntKR+1P/8RKKTwmA=',
    });
  });

  test('DingTalk signs milliseconds, in the query, over any signature that was pasted with the url', async () => {
    setClock(1_700_000_000_000);
    const robot = await FakeRobot.start('dingtalk', SECURITY);
    await send({ ...robot.target, url: `${robot.target.url}&timestamp=1&sign=old` });
    expect(robot.attempts[0].url.search).toBe(
      `?access_token=${robot.token}&timestamp=1700000000000&sign=hMcp9tIC%2Bt4YETtvFK%2BlpdjLr1E%2FovXPdM%2BYDW8K4XM%3D`,
    );
  });

  describe.each(['feishu', 'dingtalk'])('%s', (type) => {
    test('a retry hours later is signed afresh', async () => {
      const robot = await FakeRobot.start(type, SECURITY);
      const carrier = createRobot(robot.target);
      const attempt = () => carrier.send(ADDRESS, { kind: 'text', markdown: 'Done' }, 'key');
      robot.intercept = () => (robot.attempts.length === 1 ? 'drop' : undefined);
      await expect(attempt()).rejects.toMatchObject({ failure: 'retry' });
      wait(2 * 3_600_000);
      await attempt();
      expect(robot.messages).toHaveLength(1);
    });

    test.each([
      [{ secret: 'wrong' }, /"secret".*clock/, /secret.*时间/],
      [{ secret: undefined }, /"secret".*clock/, /secret.*时间/],
      [{ keyword: undefined }, /"keyword"/, /keyword/],
    ])('%o fails for good and says what to check', async (mistake, en, zh) => {
      const robot = await FakeRobot.start(type, SECURITY);
      const { failure, text } = await failureOf({ ...robot.target, ...mistake });
      expect(failure).toBe('permanent');
      expect(text.en).toMatch(en);
      expect(text.zh).toMatch(zh);
    });
  });
});

test.each([
  ['dingtalk', 660026, 'sending too many messages per minute', 'retry'],
  ['feishu', 11233, 'limited', 'retry'],
  ['feishu', 11247, 'limited', 'retry'],
  ['feishu', 9499, 'too many request', 'retry'],
  ['feishu', 9499, 'Bad Request', 'permanent'],
])("%s's %i (%s) is a failure of the kind %s", async (type, code, message, failure) => {
  const robot = await FakeRobot.start(type);
  robot.intercept = () => ({ code, message });
  expect(await failureOf(robot.target)).toMatchObject({ failure });
});

test('Feishu gets a short first line as the header, which a phone previews', async () => {
  const robot = await FakeRobot.start('feishu');
  await send(robot.target, 'Backup done\n\n12 files');
  expect(robot.attempts[0].json.card).toEqual({
    header: { title: { tag: 'plain_text', content: 'Backup done' } },
    elements: [{ tag: 'div', text: { tag: 'plain_text', content: '12 files' } }],
  });
});

test('a file is refused without a request', async () => {
  const robot = await FakeRobot.start('wecom');
  const file = { kind: 'file', name: 'a.txt', data: Buffer.from('a'), image: false };
  await expect(createRobot(robot.target).send(ADDRESS, file, 'key')).rejects.toMatchObject({ failure: 'permanent' });
  expect(robot.attempts).toEqual([]);
});

describe('the connection', () => {
  const targetAt = (url) => ({ type: 'wecom', url: `${url}/send?key=0123456789abcdef0123456789` });

  test('a redirect is not followed', async () => {
    const [robot, elsewhere] = [await FakeRobot.start('wecom'), await FakeRobot.start('wecom')];
    robot.intercept = () => ({ status: 307, headers: { location: elsewhere.target.url } });
    expect(await failureOf(robot.target)).toMatchObject({ failure: 'permanent' });
    expect(elsewhere.attempts).toEqual([]);
  });

  test.each([
    [429, { errcode: 5 }, { failure: 'retry', retryAfterMs: 7000 }],
    [503, { errcode: 93000 }, { failure: 'retry', retryAfterMs: 7000 }],
    [500, { errcode: 0 }, { failure: 'retry' }],
    [200, { errcode: -1 }, { failure: 'retry' }],
    [200, { code: 0 }, { failure: 'retry' }],
    [400, { errcode: 93000 }, { failure: 'permanent', message: expect.stringContaining('93000') }],
  ])('HTTP %i with %j is a failure', async (status, body, expected) => {
    const { url } = await listen((_request, _body, response) =>
      replyJson(response, status, body, { 'retry-after': 7 }),
    );
    expect(await failureOf(targetAt(url))).toMatchObject(expected);
  });

  test('an answer that stalls half way ends at the deadline', async () => {
    const deadline = new AbortController();
    vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
    const { url } = await listen((_request, _body, response) => response.write('{"errcode":0', () => deadline.abort()));
    expect(await failureOf(targetAt(url))).toMatchObject({
      failure: 'retry',
      message: expect.stringMatching(/TIMEDOUT/),
    });
  });

  test('a url that is no web address fails for good', async () => {
    expect(await failureOf(targetAt('robot'))).toMatchObject({ failure: 'permanent' });
  });

  test('goes through the proxy of the target', async () => {
    vi.stubEnv('no_proxy', 'example.com');
    onTestFinished(() => vi.unstubAllEnvs());
    const robot = await FakeRobot.start('dingtalk', SECURITY);
    const { host, port } = new URL(robot.target.url);
    const proxy = await listen((_request, _body, response) => response.writeHead(405).end());
    const tunnels = [];
    proxy.server.on('connect', (request, client) => {
      tunnels.push(request.url);
      const upstream = connect(Number(port), '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
      for (const socket of [client, upstream]) {
        socket.on('error', () => socket.destroy());
        onTestFinished(() => void socket.destroy());
      }
      client.pipe(upstream).pipe(client);
    });
    await send({ ...robot.target, proxy: proxy.url });
    expect(tunnels).toEqual([host]);
    expect(robot.messages).toHaveLength(1);
    const error = await failureOf({ ...robot.target, proxy: proxy.url.replace('http', 'socks5') });
    expect(error).toMatchObject({ failure: 'permanent', message: expect.stringContaining('socks5') });
  });
});
