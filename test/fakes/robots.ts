// A strict group robot on loopback. Like the real ones, it refuses with HTTP 200 and a code.
import { randomUUID } from 'node:crypto';
import { eventually, listen, replyJson } from '../support/util.ts';
import { RULES } from './robots-rules.ts';

function jsonIn(body) {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body));
  } catch {
    return undefined;
  }
}

export class FakeRobot {
  /** An entry for `notify.targets`. */
  target;
  /** What the group saw, as `{ text, mentions }`. */
  messages = [];
  /** What the platform's own rules refused, as `{ code, message }`. Intercepted attempts are not among them. */
  refusals = [];
  /** Every request, whatever became of it, as `{ url, json, bytes }`. */
  attempts = [];
  /** Returns nothing to let an attempt through, or `{ code, message? }`, `{ status, headers? }`, 'html' or 'drop'. */
  intercept = (_attempt) => undefined;

  token = randomUUID();
  acceptedAt = [];
  lockedUntil = 0;
  secret;
  keyword;
  #rules;

  /** It closes with the test. WeCom has neither a secret nor a keyword, and checks neither. */
  static async start(type, { secret, keyword } = {}) {
    const robot = Object.assign(new FakeRobot(), { secret, keyword });
    const { url } = await listen((request, body, response) => robot.#handle(request, body, response));
    robot.#rules = RULES[type];
    robot.target = {
      type,
      url: url + robot.#rules.pathOf(robot.token),
      includeAnswer: true,
      ...(secret && { secret }),
      ...(keyword && { keyword }),
    };
    return robot;
  }

  /** Waits for the first message that holds this text or matches this pattern. */
  sees(wanted) {
    const matches = ({ text }) => (typeof wanted === 'string' ? text.includes(wanted) : text.search(wanted) >= 0);
    return eventually(`the group to see ${wanted}`, () => this.messages.find(matches));
  }

  #handle(request, body, response) {
    const attempt = { url: new URL(request.url, this.target.url), json: jsonIn(body), bytes: body.length };
    this.attempts.push(attempt);
    const fault = request.method === 'POST' ? this.intercept(attempt) : { status: 405 };
    if (fault === 'drop') return response.destroy();
    if (fault === 'html')
      return response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Sign in to Wi-Fi</h1>');
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end();
    const { code, message = 'refused' } = fault ?? this.#judge(attempt, request.headers['content-type']);
    replyJson(response, 200, this.#rules.reply(code, message));
  }

  #judge(attempt, contentType = '') {
    const outcome = this.#rules.judge(this, { ...attempt, isJsonType: contentType.startsWith('application/json') });
    if (outcome.code) {
      this.refusals.push(outcome);
      return outcome;
    }
    this.messages.push(outcome);
    this.acceptedAt.push(Date.now());
    return { code: 0, message: 'ok' };
  }
}
