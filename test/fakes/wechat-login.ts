// iLink's QR login, played from a script.
import { checkAppHeaders, checkPostHeaders, need } from './wechat-rules.ts';

export class FakeLogin {
  /**
   * What the next polls are told, and then `wait`: each a status, the answer's fields, or a function that gives
   * one of those. A step that asks for the PIN is repeated until the right one comes.
   */
  steps = [];
  pin = '4821';
  pinsTried = [];
  /** The tokens that came with each request for a code. */
  codes = [];
  #host;
  #awaited;

  constructor(private readonly credentials) {}

  newCode({ method, headers }, query, body) {
    checkPostHeaders(headers);
    need(method === 'POST' && query.get('bot_type') === '3', 'bot_type must be 3');
    need(Array.isArray(body.local_token_list) && !body.base_info, 'the body must hold local_token_list alone');
    const number = this.codes.push(body.local_token_list);
    [this.#host, this.#awaited] = [headers.host, undefined];
    return { qrcode: `key+${number}`, qrcode_img_content: `https://liteapp.wechat.test/q/7GiQu1?qrcode=${number}` };
  }

  status({ method, headers }, query) {
    checkAppHeaders(headers);
    need(method === 'GET' && !headers.authorization && !headers.authorizationtype, 'the status is a plain GET');
    need(query.get('qrcode') === `key+${this.codes.length}`, 'not the key of the current code');
    need(headers.host === this.#host, 'polled at the wrong host');
    const pin = query.get('verify_code');
    need(!pin || this.#awaited, 'a PIN that nobody asked for');
    if (pin) this.pinsTried.push(pin);
    if (this.#awaited && pin !== this.pin) return this.#awaited;

    const next = this.steps.shift() ?? 'wait';
    const step = typeof next === 'function' ? next() : next;
    const answer = typeof step === 'string' ? { status: step } : step;
    this.#awaited = answer.status?.includes('need_verifycode') ? answer : undefined;
    this.#host = answer.redirect_host ?? this.#host;
    return answer.status === 'confirmed' ? { ...this.credentials(), ...answer } : answer;
  }
}
