import { describe, expect, test, vi } from 'vitest';
import { onebot } from '../../../src/config/schema/channels/onebot.ts';
import { FakeOnebot } from '../../fakes/onebot.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { eventually } from '../../support/util.ts';
import { connected, holdBack, run, stopTheClock } from './support.ts';

const states = (health) => health.map(({ state }) => state);

describe('connecting', () => {
  test('is up only when the client has answered, and keeps a message that comes sooner', async () => {
    const qq = await FakeOnebot.start();
    const release = holdBack(qq, (action) => action === 'get_login_info');
    const { health, event, becomes, send } = run(qq);
    await eventually('the greeting', () => qq.calls.length > 0);
    qq.say('early');
    expect((await event()).text).toBe('early');
    expect(states(health)).toEqual(['connecting']);
    await expect(send('hi')).rejects.toMatchObject({ failure: 'retry' });
    release();
    await becomes('up');
  });

  test.each(['napcat', 401, 403])('names a token that is refused (%s), and is never up', async (way) => {
    const qq = Object.assign(await FakeOnebot.start(), { refusesToken: way });
    const { health, becomes } = run(qq, { token: 'the-wrong-one' });
    expect((await becomes('down')).reason.en).toContain('does not accept the token');
    expect(states(health)).toEqual(['connecting', 'down']);
  });

  test('needs a token only for a client on another machine', async () => {
    const qq = Object.assign(await FakeOnebot.start(), { token: undefined });
    const proxy = await startProxy(qq.filesUrl);
    const remote = run(qq, { url: 'ws://napcat.invalid:3001', proxy: proxy.url });
    expect((await remote.becomes('down')).reason.en).toContain('needs a token');
    expect(proxy.tunnels).toEqual([]);
    await run(qq).becomes('up');
  });

  test('takes the socket and downloads through the proxy', async () => {
    const qq = await FakeOnebot.start();
    const proxy = await startProxy(qq.filesUrl);
    qq.filesUrl = 'http://napcat.invalid:3001';
    const { becomes, event, download } = run(qq, { url: 'ws://napcat.invalid:3001', proxy: proxy.url });
    await becomes('up');
    qq.say([qq.attach('image', 'picture')]);
    expect(String(await download(await event()))).toBe('picture');
    expect(qq.downloads).toHaveLength(1);
    expect(proxy.tunnels).toEqual(['napcat.invalid:3001', 'napcat.invalid:3001']);
  });

  test('works with a client that has no get_status, and gives up on one that answers nothing', async () => {
    stopTheClock();
    const [terse, mute] = [await FakeOnebot.start(), await FakeOnebot.start()];
    terse.intercept = (action) => (action === 'get_status' ? { retcode: 1404 } : undefined);
    await run(terse).becomes('up');
    mute.intercept = () => 'hang';
    const { becomes } = run(mute);
    await eventually('the greeting', () => mute.calls.length > 0);
    await vi.advanceTimersByTimeAsync(5000);
    expect((await becomes('down')).reason.en).toContain('did not answer in time');
  });

  test.each([
    [{ url: 'http://127.0.0.1:3000' }, 'WebSocket server'],
    [{ url: '127.0.0.1:3001' }, 'WebSocket server'],
    [{ url: 'ws://127.0.0.1:3001/api' }, 'Leave out /api'],
    [{ proxy: 'socks5://127.0.0.1:1080' }, 'SOCKS'],
  ])('explains the setting %j', (settings, advice) => {
    expect(onebot.safeParse(settings).error.issues.map(({ params }) => params.advice.en)).toEqual([
      expect.stringContaining(advice),
    ]);
  });
});

describe('health', () => {
  test.each([
    ['a heartbeat', ({ qq }) => qq.heartbeat()],
    ['a notice', ({ qq }) => qq.emit({ post_type: 'notice', notice_type: 'bot_offline' })],
    ['a refused send', ({ send }) => expect(send('hi')).rejects.toMatchObject({ failure: 'sign-in' })],
    ['asking', () => vi.advanceTimersByTimeAsync(30_000)],
  ])('learns of a logout by %s, sends nothing meanwhile, and is back on the same socket', async (_, learn) => {
    stopTheClock();
    const running = await connected();
    const { qq, becomes, send } = running;
    qq.online = false;
    await learn(running);
    expect((await becomes('down')).reason.en).toContain('logged out');
    const tried = qq.callsTo('send_private_msg').length;
    await expect(send('hi')).rejects.toMatchObject({ failure: 'sign-in' });
    expect(qq.callsTo('send_private_msg')).toHaveLength(tried);

    qq.online = true;
    qq.say('I am back.');
    await becomes('up');
    await send('hi');
    expect(qq.upgrades).toBe(1);
  });

  test('is never up for an account that is logged out from the start', async () => {
    const { health, becomes } = run(Object.assign(await FakeOnebot.start(), { online: false }));
    await becomes('down');
    expect(states(health)).toEqual(['connecting', 'down']);
  });

  test('leaves a quiet link alone, and replaces a dead one', async () => {
    stopTheClock();
    const { qq, health, becomes, send } = await connected();
    for (let beats = 1; beats <= 5; beats++) {
      const reports = health.length;
      await vi.advanceTimersByTimeAsync(30_000);
      await eventually('the answer to the beat', () => health.length > reports);
    }
    expect(qq.upgrades).toBe(1);

    qq.intercept = () => 'hang';
    await vi.advanceTimersByTimeAsync(65_000);
    expect((await becomes('down')).reason.en).toContain('gone silent');
    qq.intercept = () => undefined;
    await vi.advanceTimersByTimeAsync(1000);
    await becomes('up');
    await send('hi');
    expect(qq.upgrades).toBe(2);
  });

  test('logs a malformed frame, passes over events that are not messages, and goes on', async () => {
    const { qq, event, logged } = await connected();
    const malformed = ['not json', 'null', '[]', { post_type: 'message', message_type: 'group', message: 7 }];
    for (const frame of malformed) qq.emit(frame);
    for (const post_type of ['request', 'notice', 'message_sent']) qq.emit({ post_type });
    qq.emit({ retcode: 0, echo: 'nobody asked' });
    qq.say('still here');
    expect((await event()).text).toBe('still here');
    expect(logged).toEqual(malformed.map(() => 'skipped a malformed frame'));
    expect(qq.upgrades).toBe(1);
  });
});
