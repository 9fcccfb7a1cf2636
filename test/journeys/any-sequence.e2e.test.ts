// Whatever happens to a conversation, in whatever order, every model can still read it.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MODES, THINKING_LEVELS } from '../../src/config/schema.ts';
import { call } from '../fakes/model.ts';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { addVendors, bash, picture } from './kit.ts';

/** DeepSeek and Kimi want their reasoning back, `deepseek-v4-pro` is blind, and Kimi's call ids repeat. */
const MODELS = [
  'anthropic/claude-sonnet-5-6',
  'anthropic/claude-opus-5-6',
  'deepseek/deepseek-flash',
  'deepseek/deepseek-v4-pro',
  'kimi/kimi-k3.1-pro',
  'glm/glm-5.4',
  'minimax/MiniMax-M4',
  'openai/gpt-6-sol',
];
const FAILURES = {
  broken: 'break',
  key: { status: 401, type: 'authentication_error', message: 'Invalid key' },
  overflow: { status: 400, message: 'prompt is too long' },
  signature: { status: 400, message: 'Invalid `signature` in `thinking` block' },
};
const look = call('list_dir', { path: '.' });
const REPLIES = {
  look: () => look,
  see: () => ['Let me see.', call('read_file', { path: 'red.jpg' })],
  run: (mark) => bash(`touch ${mark}`),
  several: (mark) => [look, bash(`touch ${mark}`), call('write_file', { path: mark, content: 'x' })],
  unknown: () => call('no_such_tool'),
  malformed: () => ({ ...look, json: '{"path":' }),
  empty: () => ({ blocks: [] }),
};

const oneOf = (values) => fc.constantFrom(...values);
const move = (weight, kind, fields = {}) => ({ weight, arbitrary: fc.record({ kind: fc.constant(kind), ...fields }) });
const message = {
  replies: fc.array(oneOf(Object.keys(REPLIES)), { minLength: 1, maxLength: 3 }),
  withPhoto: oneOf([false, false, true]),
};
const anyMove = fc.oneof(
  move(8, 'message', message),
  move(3, 'message', { ...message, failure: oneOf(Object.keys(FAILURES)) }),
  move(5, 'press', { label: oneOf(['Approve', 'Deny']) }),
  move(5, 'command', { text: oneOf(MODELS.map((id) => `/model ${id}`)) }),
  move(2, 'command', { text: oneOf(THINKING_LEVELS.map((level) => `/think ${level}`)) }),
  move(2, 'command', { text: oneOf(MODES.map((mode) => `/mode ${mode}`)) }),
  move(3, 'command', { text: oneOf(['/compact', '/stop', '/retry']) }),
  move(1, 'crash'),
  move(2, 'cutOff', { by: oneOf(['stop', 'crash']), during: oneOf(['request', 'call']) }),
);
/** A hasty move is followed by the next while the gateway is still at work on it. */
const sequences = fc.array(fc.tuple(anyMove, oneOf(['patient', 'patient', 'hasty'])), { minLength: 45, maxLength: 45 });

/** A person at the gateway, and the models behind it. */
class Scene {
  #tasks = 0;
  #fault;

  constructor(world, fakes, photo) {
    Object.assign(this, { world, fakes, photo });
    for (const fake of fakes) {
      fake.script('Summarise all of the above', 'Some files were made.');
      fake.intercept = () => this.#takeFault();
    }
  }

  static async start(deferSeconds) {
    const world = await World.create({ approval: { deferSeconds }, limits: { turnUsd: 1000, dayUsd: 1000 } });
    const vendors = await addVendors(world, 'deepseek', 'kimi', 'glm', 'minimax', 'openai');
    const scene = new Scene(world, [world.model, ...vendors], await picture('red'));
    world.write('red.jpg', scene.photo);
    await world.start();
    return scene;
  }

  message({ replies, withPhoto, failure }) {
    this.#fault = FAILURES[failure];
    const steps = replies.map((name, at) => REPLIES[name](`file-${this.#tasks}-${at}`));
    this.#ask(steps, { photo: withPhoto && this.photo });
  }

  press({ label }) {
    const [card] = this.world.cards;
    if (card) this.world.telegram.press(card, label);
  }

  command({ text }) {
    this.world.telegram.say(text);
  }

  async crash() {
    await this.world.kill();
    await this.world.start();
  }

  async cutOff({ by, during }) {
    await (during === 'request' ? this.#hangInRequest() : this.#hangInCall());
    await (by === 'crash' ? this.crash() : this.command({ text: '/stop' }));
  }

  /** Until it is idle, paused or waiting on a card. */
  settle() {
    const { telegram } = this.world;
    return eventually('the gateway to rest', async () => {
      const { id } = telegram.say('/status');
      const isStatus = (each) => each.id > id && each.text.includes('\nMode: ');
      return !(await eventually('the status', () => telegram.messages.find(isStatus))).text.includes('Working for');
    });
  }

  async isAnsweredBy(model) {
    await this.settle();
    this.#fault = undefined;
    this.command({ text: `/model ${model}` });
    await this.settle();
    await this.world.telegram.sees(this.#ask([look, look]));
  }

  async #hangInRequest() {
    await this.settle();
    this.#fault = 'hang';
    this.#ask([]);
    await eventually('the request', () => !this.#fault);
  }

  /** The command ends when its gateway does. */
  async #hangInCall() {
    await this.settle();
    this.#fault = undefined;
    const mark = `began-${this.#tasks}`;
    this.#ask([[bash(`touch ${mark}; while echo; do sleep 0.1; done`), look]]);
    const pressed = new Set();
    await eventually('the call', () => {
      for (const card of this.world.cards.filter((each) => !pressed.has(each))) {
        pressed.add(card);
        this.world.telegram.press(card, 'Approve');
      }
      return this.world.read(mark) !== undefined;
    });
  }

  /** Returns the answer that will end it. */
  #ask(steps, options) {
    const [words, answer] = [`Task ${++this.#tasks}.`, `Answer ${this.#tasks}.`];
    for (const fake of this.fakes) fake.script(words, ...steps, answer);
    this.world.telegram.say(words, options);
    return answer;
  }

  #takeFault() {
    const fault = this.#fault;
    this.#fault = undefined;
    return fault;
  }
}

test.each([
  ['at once', 0],
  ['only when the person writes', 600],
])(
  'any sequence yields requests that every model accepts, with calls deferred %s',
  async (_, deferSeconds) => {
    const holds = fc.asyncProperty(sequences, async (moves) => {
      const scene = await Scene.start(deferSeconds);
      // Both tests draw from one seed, so the second plays its moves backwards.
      for (const [each, manner] of deferSeconds ? moves.toReversed() : moves) {
        await scene[each.kind](each);
        if (manner === 'patient') await scene.settle();
        expect(scene.fakes.flatMap(({ refusals }) => refusals)).toEqual([]);
      }
      for (const model of MODELS) await scene.isAnsweredBy(model);
      expect(scene.world.count('hit an error')).toBe(0);
    });
    // Each try takes seconds, so a failing sequence is printed as it is and not shrunk.
    await fc.assert(holds, { numRuns: 1, unbiased: true, endOnFailure: true });
  },
  120_000,
);
