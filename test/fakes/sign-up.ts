// Feishu's and QQ's pages that make a bot from a QR code. `scan` is the phone, and is given what the code holds.
import { createCipheriv, randomBytes } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished } from 'vitest';
import { listen, replyJson } from '../support/util.ts';

/** Timers and clocks are not exact. */
const TOLERANCE = 0.8;

class FakeSignUp {
  codes = new Map();
  refusals = [];
  /** The next polls get these in place of an answer: an HTTP status, or a body. */
  faults = [];

  constructor(bot) {
    this.bot = bot;
  }

  /** `bot` has the `appId` and `secret` to hand out, and the scanner's id as `owner`. */
  static async start(bot) {
    const fake = new this(bot);
    fake.url = await fake.listen();
    onTestFinished(() => expect(fake.refusals).toEqual([]));
    return fake;
  }

  async listen(edition) {
    const { url } = await listen((request, bytes, response) => {
      try {
        const answer = this.answer(request, String(bytes), edition);
        if (typeof answer === 'number') response.writeHead(answer).end();
        else replyJson(response, answer.error ? 400 : 200, answer);
      } catch (error) {
        this.refusals.push(error.message);
        replyJson(response, 400, { error: 'invalid_request', retcode: 1 });
      }
    });
    return url;
  }

  polled(id) {
    const code = this.codes.get(id);
    if (!code || code.spent) throw new Error('an unknown or spent code');
    if (Date.now() - (code.polledAt ?? 0) < code.gapMs * TOLERANCE) throw new Error('a poll that came too soon');
    return Object.assign(code, { polledAt: Date.now() });
  }
}

export class FakeFeishuSignUp extends FakeSignUp {
  intervalSeconds = 0.02;

  /** `error` is `access_denied` or `expired_token`. */
  scan(address, { brand = 'feishu', error } = {}) {
    const query = Object.fromEntries(new URL(address).searchParams);
    expect(query).toMatchObject({ source: 'nodgate', createOnly: 'true', addons: expect.stringMatching(/^[\w-]+$/) });
    this.granted = JSON.parse(gunzipSync(Buffer.from(query.addons, 'base64url')));
    const names = expect.arrayContaining([expect.any(String)]);
    // Any other shape would be ignored without a word.
    expect(this.granted).toEqual({
      ...{ preset: false, scopes: { tenant: names } },
      ...{ events: { items: { tenant: names } }, callbacks: { items: names } },
    });
    Object.assign(this.codes.get(`device-${query.user_code}`), { brand, error });
  }

  answer({ url, headers }, body, edition = 'feishu') {
    if (url !== '/oauth/v1/app/registration') throw new Error(url);
    if (headers['content-type'] !== 'application/x-www-form-urlencoded') throw new Error('a wrong encoding');
    const { action, device_code, ...rest } = Object.fromEntries(new URLSearchParams(body));
    if (action === 'poll') return this.#poll(this.polled(device_code), edition);
    expect(rest).toEqual({ archetype: 'PersonalAgent', auth_method: 'client_secret', request_user_info: 'open_id' });
    const userCode = `ABCD-000${this.codes.size}`;
    this.codes.set(`device-${userCode}`, { gapMs: this.intervalSeconds * 1000 });
    const verification_uri_complete = `https://open.feishu.cn/page/launcher?user_code=${userCode}`;
    return { device_code: `device-${userCode}`, verification_uri_complete, interval: this.intervalSeconds };
  }

  #poll(code, edition) {
    if (this.faults[0]?.error === 'slow_down') code.gapMs += 5000;
    if (this.faults.length > 0) return this.faults.shift();
    if (!code.brand) return { error: 'authorization_pending' };
    const user_info = { open_id: this.bot.owner, tenant_brand: code.brand };
    if (!code.error && code.brand !== edition) return { error: 'authorization_pending', user_info };
    code.spent = true;
    return code.error
      ? { error: code.error }
      : { client_id: this.bot.appId, client_secret: this.bot.secret, user_info };
  }
}

export class FakeQqSignUp extends FakeSignUp {
  gapMs = 2000;

  scan(address, { status = 2, badTag } = {}) {
    const { origin, searchParams } = new URL(address);
    expect([origin, searchParams.get('source') ?? '']).toEqual(['https://q.qq.com', '']);
    Object.assign(this.codes.get(searchParams.get('task_id')), { status, badTag });
  }

  answer({ url, headers }, body) {
    if (headers['content-type'] !== 'application/json') throw new Error('a wrong encoding');
    const { key, task_id } = JSON.parse(body);
    if (url === '/lite/poll_bind_result') return this.#poll(this.polled(task_id));
    if (url !== '/lite/create_bind_task' || !/^[A-Za-z\d+/]{43}=$/.test(key)) throw new Error('a wrong key');
    const id = `task-${this.codes.size}`;
    this.codes.set(id, { key: Buffer.from(key, 'base64'), gapMs: this.gapMs, status: this.codes.size % 2 });
    return { retcode: 0, data: { task_id: id } };
  }

  #poll(code) {
    if (this.faults.length > 0) return this.faults.shift();
    const { status, key, badTag } = code;
    code.spent = status >= 2;
    if (status !== 2) return { retcode: 0, data: { status } };
    const nonce = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', key, nonce);
    const sealed = [
      nonce,
      cipher.update(this.bot.secret),
      cipher.final(),
      badTag ? randomBytes(16) : cipher.getAuthTag(),
    ];
    const bot = { bot_appid: Number(this.bot.appId), bot_encrypt_secret: Buffer.concat(sealed).toString('base64') };
    return { retcode: 0, data: { status, ...bot, user_openid: this.bot.owner } };
  }
}
