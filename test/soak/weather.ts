// What goes wrong around the gateway, and what is on the wire at any moment.
import { receiptsOf } from '../support/stored.ts';
import { dice } from './dice.ts';

const BAD_GATEWAY = { code: 502, description: 'Bad Gateway' };
const FLOOD = { code: 429, description: 'Too Many Requests: retry after 1', parameters: { retry_after: 1 } };
const MODEL_FAULTS = [
  { status: 429, type: 'rate_limit_error', headers: { 'retry-after': '1' } },
  { status: 500 },
  { status: 529, type: 'overloaded_error' },
  // This one is not retried, so it takes a person to press Try again.
  { status: 401, type: 'authentication_error' },
  'break',
  'error-event',
];
const WRITES = ['sendMessage', 'editMessageText', 'deleteMessage'];

/** The share of calls that fail in each way. */
const CALM = { outage: 0, flood: 0, lost: 0, model: 0 };
const USUAL = { outage: 0.01, flood: 0.01, lost: 0.01, model: 0.03 };
const SPELLS = [...Array(7).fill(USUAL), { ...USUAL, outage: 1 }, { ...USUAL, flood: 0.5 }, { ...USUAL, model: 1 }];

export class Weather {
  faults = { platform502: 0, platform429: 0, answerLost: 0, model: 0 };
  /** Calls to either fake so far: a clock that keeps pace with the gateway on any machine. */
  calls = 0;
  openRequests = 0;
  openSends = 0;
  /** Messages that the platform took, though the gateway may not have heard so. Only these may be repeated. */
  inDoubt = new Set();
  #spell = CALM;
  #lastSent = new Map();
  #spells;
  #dice;

  constructor(
    private world,
    private slack,
    seed,
  ) {
    this.#spells = dice(seed, 'spells');
    this.#dice = dice(seed, 'faults');
    this.#troublePlatform(world.telegram);
    this.#troubleSlack(slack.fake);
    this.#troubleModel(world.model);
  }

  change() {
    this.#spell = this.#spells.pick(SPELLS);
  }

  clear() {
    this.#spell = CALM;
  }

  /** A chat has one send in flight at most, so a death leaves only its last in doubt, unless its receipt was stored. */
  async afterKill() {
    // The answer to this comes behind whatever the dead process had written to its sockets.
    await (await fetch(this.world.telegram.url, { headers: { connection: 'close' } })).text();
    if (this.#lastSent.size === 0) return;
    const known = new Set(receiptsOf(this.world).map(({ messageId }) => messageId));
    for (const message of this.#lastSent.values())
      if (!known.has(message.receipt ?? String(message.id))) this.inDoubt.add(message);
    this.#lastSent.clear();
  }

  #strikes(kind, tally) {
    if (!this.#dice.chance(this.#spell[kind])) return false;
    this.faults[tally]++;
    return true;
  }

  #troublePlatform(telegram) {
    telegram.intercept = (method) => {
      this.calls++;
      if (method === 'getUpdates' && this.#spell.outage < 1) return undefined;
      if (method !== 'getUpdates' && !WRITES.includes(method)) return undefined;
      if (this.#strikes('outage', 'platform502')) return BAD_GATEWAY;
      return this.#strikes('flood', 'platform429') ? FLOOD : undefined;
    };
    const serve = telegram.serve.bind(telegram);
    telegram.serve = (request, body, response) => {
      if (WRITES.some((method) => request.url.endsWith(method))) this.#delayAnswer(response);
      return serve(request, body, response);
    };
  }

  #troubleSlack(fake) {
    fake.intercept = (method, response) => {
      this.calls++;
      if (!method.startsWith('chat.')) return undefined;
      if (this.#strikes('outage', 'platform502')) return 502;
      if (this.#strikes('flood', 'platform429')) return 429;
      const end = response.end.bind(response);
      response.end = (body) => {
        const message = method === 'chat.postMessage' && this.slack.viewOf(fake.messages.at(-1));
        return this.#arriveLate(message, response, () => end(body));
      };
      return undefined;
    };
  }

  #delayAnswer(response) {
    const end = response.end.bind(response);
    response.end = (body) => {
      const { result } = JSON.parse(body);
      const message = this.world.telegram.messages.findLast(({ id }) => id === result?.message_id);
      if (message?.edits > 0) this.#lastSent.delete(message.chat);
      return this.#arriveLate(message?.edits === 0 && message, response, () => end(body));
    };
  }

  /** The platform has acted, and its answer takes a while to arrive, or never does. */
  #arriveLate(newMessage, response, end) {
    if (newMessage) this.#lastSent.set(newMessage.chat, newMessage);
    if (newMessage && this.#strikes('lost', 'answerLost')) {
      this.inDoubt.add(newMessage);
      return response.destroy();
    }
    this.openSends++;
    const arrive = () => {
      this.openSends--;
      end();
    };
    return setTimeout(arrive, this.#dice.between(0, 40));
  }

  #troubleModel(model) {
    model.intercept = () => {
      this.calls++;
      return this.#strikes('model', 'model') ? this.#dice.pick(MODEL_FAULTS) : undefined;
    };
    const answer = model.answer.bind(model);
    model.answer = (...given) => {
      this.openRequests++;
      return answer(...given).finally(() => this.openRequests--);
    };
  }
}
