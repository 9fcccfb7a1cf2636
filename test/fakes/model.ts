// What the fake model APIs share. A reply depends only on the request's history, so a gateway that
// is killed and asks again gets the same answer.
import { randomBytes } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { listen, replyJson, sleep } from '../support/util.ts';

export class Refusal extends Error {
  constructor(message, status = 400, type = 'invalid_request_error') {
    super(message);
    Object.assign(this, { status, type });
  }
}

export function refuse(message, status?, type?) {
  throw new Refusal(message, status, type);
}

export function refuseLoneSurrogates(request) {
  JSON.stringify(request, (key, value) => {
    if (key.isWellFormed() && (typeof value !== 'string' || value.isWellFormed())) return value;
    return refuse('The request body is not valid JSON: no low surrogate in string');
  });
}

/** A tool call, sent through `call_tool` when the request does not list that tool. */
export function call(name, input = {}) {
  return { type: 'tool_use', name, input };
}

export const uniqueId = (prefix) => `${prefix}_${randomBytes(9).toString('hex')}`;

export function thirds(text) {
  const characters = [...text];
  const size = Math.ceil(characters.length / 3);
  return [0, 1, 2].map((part) => characters.slice(part * size, (part + 1) * size).join('')).filter(Boolean);
}

/** Writes each `{ text, isDelta }` of an event stream. */
export async function writeEvents(response, events, deltaGapMs, fault) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const { text, isDelta } of events) {
    if (deltaGapMs && isDelta) await sleep(deltaGapMs);
    if (response.destroyed) return;
    response.write(`${text}\n\n`);
  }
  if (fault !== 'stall') response.end();
}

/** A subclass gives `path`, `wrongKey`, `keysIn`, `examine`, `answer` and `replyError`. */
export class FakeModel {
  url = '';
  apiKey = uniqueId('sk-fake');
  /** Every body that came with the right key. `bytes` is its size, and `headers` came with it. */
  requests = [];
  /** The test fails at its end if any is left: one that expects a refusal takes it out. */
  refusals = [];
  /** When set, a longer prompt is refused in the vendor's words. That too is a refusal. */
  contextTokens = undefined;
  /** The entries of its list of models, and how often that was asked for. */
  listed = [];
  listings = 0;
  /**
   * Asked about each valid request. It may return `{ status, type, message, headers }`, `'hang'` (no
   * headers), or a way for the stream to fail before its end: `'stall'`, `'break'` or `'error-event'`.
   */
  intercept = (_request) => undefined;
  #scripts = [];

  async listen(root = '') {
    const { url } = await listen((incoming, body, response) =>
      this.#serve(incoming, body, response).catch((error) => {
        this.refusals.push(error instanceof Refusal ? error.message : `The fake or a step threw: ${error.stack}`);
        this.replyError(response, { status: error.status ?? 400, type: error.type, message: error.message });
      }),
    );
    this.url = url + root;
    onTestFinished(() => expect(this.refusals, 'requests that the model refused').toEqual([]));
    return this;
  }

  /**
   * The script whose `words` appear latest in the user's text answers, with the step numbered by the
   * assistant messages since. A step is a text, a `call`, a list of those, `{ blocks, stop, usage,
   * deltaGapMs }` in the API's own terms, or a function of the request that gives one of these.
   */
  script(words, ...steps) {
    const script = { words, steps, requests: [], results: [] };
    this.#scripts.unshift(script);
    return script;
  }

  /** The step that is due. `turns` are `{ role, said }`, and `toolNames` is nothing where calls are forbidden. */
  async plan(request, turns, toolNames) {
    const { script, step } = this.#locate(turns);
    script?.requests.push(request);
    const given = (typeof step === 'function' ? await step(request) : step) ?? 'OK.';
    const planned = given.blocks ? given : { blocks: [given].flat() };
    const blocks = planned.blocks.map((block) => {
      if (typeof block === 'string') return { type: 'text', text: block };
      if (block.type !== 'tool_use') return block;
      if (!toolNames) return { type: 'text', text: 'OK.' };
      const { name, input } = block;
      return toolNames.includes(name) ? block : { ...block, ...call('call_tool', { name, input }) };
    });
    return { ...planned, script, blocks, outputTokens: Math.ceil(JSON.stringify(planned.blocks).length / 4) };
  }

  #locate(turns) {
    let step = 0;
    for (const { role, said } of turns.toReversed()) {
      if (role === 'assistant') step++;
      if (role !== 'user') continue;
      const end = ({ words }) => said.lastIndexOf(words) + words.length;
      const [script] = this.#scripts
        .filter(({ words }) => said.includes(words))
        .sort((a, b) => end(b) - end(a) || b.words.length - a.words.length);
      if (script) return { script, step: script.steps[step] };
    }
    return {};
  }

  async #serve({ method, url, headers }, body, response) {
    const isListing = method === 'GET' && url.split('?')[0] === '/v1/models';
    if (this.answersElsewhere?.(url, response)) return;
    if (!isListing && (method !== 'POST' || url !== this.path)) {
      refuse(`Not found: ${method} ${url}`, 404, 'not_found_error');
    }
    const keys = this.keysIn(headers).filter(Boolean);
    if (!keys.length || keys.some((key) => key !== this.apiKey)) {
      return this.replyError(response, { status: 401, type: 'authentication_error', message: this.wrongKey });
    }
    if (isListing) {
      this.listings++;
      return replyJson(response, 200, { data: this.listed });
    }
    const request = JSON.parse(body.toString());
    Object.defineProperties(request, { bytes: { value: body.length }, headers: { value: headers } });
    this.requests.push(request);
    const promptTokens = this.examine(request);

    const fault = await this.intercept(request);
    if (fault === 'hang') return;
    return fault?.status ? this.replyError(response, fault) : this.answer(request, promptTokens, response, fault);
  }
}
