import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { t } from '../../../src/i18n/text.ts';
import { FakeTelegram } from '../../fakes/telegram.ts';
import { eventually, listen, replyJson, silentLog } from '../../support/util.ts';
import { address, callsTo, channelFor, text } from './support.ts';

/** Timers move only when the test moves them. Sockets stay real. */
function holdTheClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
}

const failing = (failed, verdict) => (method) => (method === failed ? verdict : undefined);

describe('losing nothing', () => {
  test('an update is confirmed only after it is stored', async () => {
    const telegram = await FakeTelegram.start();
    let finishStoring;
    const message = telegram.say('hi');
    channelFor(telegram, {}, { receive: () => new Promise((resolve) => (finishStoring = resolve)) }).run();
    await eventually('the store', () => finishStoring);
    expect(callsTo(telegram, 'getUpdates')).toHaveLength(1);
    expect(telegram.confirmed(message)).toBe(false);
    finishStoring();
    await eventually('the confirmation', () => telegram.confirmed(message));
  });

  test('what could not be stored is offered again', async () => {
    const telegram = await FakeTelegram.start();
    const receive = vi.fn().mockRejectedValueOnce(new Error('disk full')).mockResolvedValue(undefined);
    const rig = channelFor(telegram, {}, { receive });
    const message = telegram.say('hi');
    rig.run();
    await eventually('the confirmation', () => telegram.confirmed(message));
    expect(receive.mock.calls.map(([events]) => events[0].text)).toEqual(['hi', 'hi']);
    expect(rig.health[1].reason.en).toMatch(/cannot be stored.*disk full/);
  });

  test('a repeat keeps its id across a restart, and the same words said again get another', async () => {
    const telegram = await FakeTelegram.start();
    const [before, after] = [channelFor(telegram), channelFor(telegram)];
    const stop = before.run();
    const message = telegram.say('ok');
    await eventually('the confirmation', () => telegram.confirmed(message));
    await stop();
    telegram.redeliver(message);
    telegram.say('ok');
    after.run();
    expect((await after.event(0)).id).toBe(before.events[0].id);
    expect((await after.event(1)).id).not.toBe(before.events[0].id);
    expect(after.health.map(({ state }) => state)).not.toContain('down');
  });

  test("another bot's first message does not have the same id", async () => {
    const ids = [];
    for (const id of [1, 2]) {
      const telegram = await FakeTelegram.start();
      telegram.bot.id = id;
      telegram.say('hi');
      const rig = channelFor(telegram);
      rig.run();
      ids.push((await rig.event()).id);
    }
    expect(ids[0]).not.toBe(ids[1]);
  });

  test('updates numbered afresh after a quiet spell still arrive', async () => {
    holdTheClock();
    const telegram = await FakeTelegram.start();
    const rig = channelFor(telegram);
    const first = telegram.say('first');
    rig.run();
    await eventually('the confirmation', () => telegram.confirmed(first));
    await vi.advanceTimersByTimeAsync(30_000);
    await eventually('the next poll', () => vi.advanceTimersByTime(10) && telegram.updates.polling);
    await vi.advanceTimersByTimeAsync(0);
    const polls = callsTo(telegram, 'getUpdates');
    expect(polls.map(({ params }) => params.offset)).toEqual([undefined, 501, undefined]);
    telegram.updates.nextId = 3;
    telegram.say('second');
    expect((await rig.event(1)).text).toBe('second');
  });

  test('a malformed or unknown update is logged and passed, and its neighbours arrive', async () => {
    const telegram = await FakeTelegram.start();
    const warn = vi.fn();
    const rig = channelFor(telegram, {}, { log: Object.assign(silentLog.child({}), { warn }) });
    telegram.updates.push({ message: { text: 5 } });
    telegram.say('fine');
    const last = telegram.updates.push({ something_new: {} });
    rig.run();
    await eventually('the confirmation', () => telegram.updates.confirmed(last));
    expect(rig.events).toMatchObject([{ text: 'fine' }]);
    expect(warn.mock.calls.map(([fields]) => fields.update_id)).toEqual([500, 502]);
  });
});

describe('starting', () => {
  test('the first poll waits for no other call', async () => {
    const telegram = await FakeTelegram.start();
    telegram.intercept = (method) => (method === 'getUpdates' ? undefined : 'hang');
    channelFor(telegram).run();
    await expect(eventually('a poll', () => callsTo(telegram, 'getUpdates')[0])).resolves.toBeDefined();
  });

  test('with no network at first, it comes up later and sets the menu in both languages', async () => {
    const telegram = await FakeTelegram.start();
    const menu = [
      { name: 'new', summary: t('Start afresh', '开始新会话') },
      { name: 'not-allowed', summary: t('No', '不') },
    ];
    const rig = channelFor(telegram, {}, { menu });
    telegram.intercept = () => 'drop';
    rig.run();
    expect((await rig.becomes('down')).reason.en).toMatch(/Cannot reach Telegram \(ECONNRESET\)/);
    telegram.intercept = undefined;
    await rig.becomes('up');
    await eventually('the menus', () => telegram.menus.zh);
    expect(telegram.menus).toEqual({
      '': [{ command: 'new', description: 'Start afresh' }],
      zh: [{ command: 'new', description: '开始新会话' }],
    });
  });

  test('a menu that could not be set holds nothing up, and is set later', async () => {
    const telegram = await FakeTelegram.start();
    const rig = channelFor(telegram);
    telegram.intercept = failing('setMyCommands', { code: 502 });
    rig.run();
    await eventually('the attempt', () => callsTo(telegram, 'setMyCommands')[0]);
    telegram.intercept = undefined;
    await eventually('the menus', () => telegram.say('hi') && telegram.menus.zh);
    expect(rig.health.map(({ state }) => state)).not.toContain('down');
  });

  test('a webhook is removed, and what waited behind it arrives', async () => {
    const telegram = await FakeTelegram.start();
    const rig = channelFor(telegram);
    telegram.webhook = true;
    telegram.say('waiting');
    rig.run();
    expect((await rig.event()).text).toBe('waiting');
  });
});

describe('health', () => {
  test('a wrong token is named, and never reported as up', async () => {
    const rig = channelFor(await FakeTelegram.start(), { token: '1:wrong' });
    rig.run();
    expect((await rig.becomes('down')).reason.en).toMatch(/token.*@BotFather/);
    expect(rig.health.map(({ state }) => state)).toEqual(['connecting', 'down']);
  });

  test('a second poller is reported and given room', async () => {
    holdTheClock();
    const telegram = await FakeTelegram.start();
    const rig = channelFor(telegram);
    rig.run();
    await telegram.polling();
    const stopRival = channelFor(telegram).run();
    expect((await rig.becomes('down')).reason.en).toMatch(/Another process/);
    await stopRival();
    telegram.say('later');
    await vi.advanceTimersByTimeAsync(4000);
    await rig.channel.send(address(), text('still sending'), 'k');
    expect(rig.events).toEqual([]);
    await vi.advanceTimersByTimeAsync(1000);
    expect((await rig.event()).text).toBe('later');
    await rig.becomes('up');
  });

  test('a rate limit is waited out for as long as Telegram says', async () => {
    holdTheClock();
    const telegram = await FakeTelegram.start();
    const rig = channelFor(telegram);
    telegram.intercept = failing('getUpdates', { code: 429, parameters: { retry_after: 90 } });
    rig.run();
    await rig.becomes('down');
    telegram.intercept = undefined;
    await vi.advanceTimersByTimeAsync(89_000);
    await rig.channel.typing(address());
    expect(callsTo(telegram, 'getUpdates')).toHaveLength(1);
    await vi.advanceTimersByTimeAsync(1000);
    await rig.becomes('up');
  });

  test('a poll that hangs while sends work is given up and made again', async () => {
    holdTheClock();
    const telegram = await FakeTelegram.start();
    const rig = channelFor(telegram, { pollSeconds: 10 });
    telegram.intercept = (_, params) => (params.timeout ? 'hang' : undefined);
    rig.run();
    await eventually('the long poll', () => callsTo(telegram, 'getUpdates')[1]);
    await rig.channel.send(address(), text('sent'), 'k');
    telegram.say('stuck');
    await vi.advanceTimersByTimeAsync(17_000);
    expect((await rig.becomes('down')).reason.en).toMatch(/ETIMEDOUT/);
    await vi.advanceTimersByTimeAsync(250);
    expect((await rig.event()).text).toBe('stuck');
  });

  test('a quiet link is left alone, on the connections that it has', async () => {
    holdTheClock();
    const telegram = await FakeTelegram.start();
    const sockets = new Set();
    const { url } = await listen((request, body, response) => {
      sockets.add(request.socket);
      telegram.serve(request, body, response);
    });
    const rig = channelFor(telegram, { apiRoot: url });
    rig.run();
    await eventually('the menus', () => telegram.menus.zh);
    for (let round = 0; round < 6; round++) {
      await eventually('a poll', () => vi.advanceTimersByTime(50) && telegram.updates.polling);
      await vi.advanceTimersByTimeAsync(30_000);
    }
    expect(rig.health.map(({ state }) => state)).not.toContain('down');
    expect(sockets.size).toBeLessThanOrEqual(2);
  });

  test('a server that never holds a poll open is not asked again at once', async () => {
    holdTheClock();
    const telegram = await FakeTelegram.start();
    vi.spyOn(performance, 'now').mockReturnValue(0);
    onTestFinished(() => vi.restoreAllMocks());
    let polls = 0;
    const { url } = await listen((request, body, response) => {
      if (!request.url.endsWith('getUpdates')) return telegram.serve(request, body, response);
      polls++;
      return replyJson(response, 200, { ok: true, result: [] });
    });
    const rig = channelFor(telegram, { apiRoot: url });
    rig.run();
    await eventually('two polls', () => polls >= 2);
    for (let round = 0; round < 5; round++) await rig.channel.typing(address());
    expect(polls).toBe(2);
  });
});
