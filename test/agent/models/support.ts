import fc from 'fast-check';
import sharp from 'sharp';
import { expect } from 'vitest';
import { ModelError } from '../../../src/agent/models/contract.ts';
import { Models } from '../../../src/agent/models/models.ts';
import { configSchema } from '../../../src/config/schema.ts';
import { silentLog } from '../../support/util.ts';

const tools = ['read_file', 'call_tool'].map((name) => ({ name, description: name, schema: { type: 'object' } }));
export const text = (words) => ({ type: 'text', text: words });
export const user = (...blocks) => ({ role: 'user', blocks: blocks.map((each) => (each.type ? each : text(each))) });
export const assistant = (...blocks) => ({ role: 'assistant', blocks });
export const result = (callId, words, more = {}) => ({ type: 'result', callId, text: words, failed: false, ...more });
export const kinds = (blocks) => blocks.map(({ type }) => type);
export const unmarked = (value) =>
  JSON.parse(JSON.stringify(value, (key, v) => (key === 'cache_control' ? undefined : v)));
const png = await sharp({ create: { width: 2, height: 2, channels: 3, background: 'red' } })
  .png()
  .toBuffer();
export const image = { mediaType: 'image/png', base64: png.toString('base64') };

/** Histories with every kind of damage. */
export function anyHistory() {
  const words = fc.constantFrom('', ' \n', 'hi', '好\ud83d', '\\ud83d', '\\\udc00');
  const id = fc.constantFrom('a', 'functions.read:0', 'functions_read_0', '', '1_a', 'x'.repeat(70));
  const input = fc.oneof(words, fc.constant(null), fc.dictionary(words, words));
  const said = fc.oneof(
    words.map(text),
    fc.record({ type: fc.constant('call'), id, name: id, input }),
    fc.constant({ type: 'reasoning', origin: 'elsewhere', data: 'x' }),
  );
  const told = fc.oneof(
    words.map(text),
    fc.constant({ type: 'image', ...image }),
    fc.tuple(id, words, fc.boolean()).map(([to, out, failed]) => result(to, out, { failed, images: [image] })),
  );
  const message = fc.oneof(
    fc.array(said, { maxLength: 4 }).map((blocks) => assistant(...blocks)),
    fc.array(told, { maxLength: 4 }).map((blocks) => user(...blocks)),
  );
  return fc.array(message, { maxLength: 6 });
}

/** Talks to the first of `providers`, using its default model unless one is named. */
export function clientOf(providers) {
  const config = configSchema.parse({ providers });
  const models = new Models(() => config, silentLog);
  const wasted = [];
  const ask = async (messages, { onText = () => {}, signal = new AbortController().signal, ...more } = {}) => {
    const request = {
      model: models.fallback().model,
      system: 'Be brief.',
      tools,
      thinking: 'medium',
      messages,
      ...more,
    };
    return (await models.provider(models.fallback())).complete(
      request,
      { onText, onWasted: (usage) => wasted.push(usage) },
      signal,
    );
  };
  /** Asks, then appends the reply and a result for each of its calls. */
  const step = async (history, more) => {
    const reply = await ask(history, more);
    const calls = reply.blocks.filter(({ type }) => type === 'call');
    history.push(assistant(...reply.blocks));
    if (calls.length) history.push(user(...calls.map(({ id }) => result(id, 'done'))));
    return reply;
  };
  const failure = async (messages = [user('hi')], more = {}) => {
    const error = await ask(messages, more).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ModelError);
    return error;
  };
  return { models, settings: Object.values(config.providers)[0], ask, step, failure, wasted };
}
