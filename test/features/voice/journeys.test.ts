import { encode } from 'silk-wasm';
import { expect, test } from 'vitest';
import { userText } from '../../fakes/anthropic.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { bash } from '../../journeys/kit.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { listening } from './journey-support.ts';

test("stop ends its sender's transcription, and nothing comes of the recording", async () => {
  const { world, speech, speak } = await listening(InProcessWorld);
  await world.start();
  speak({ hang: true }, { from: 2002 });
  speak({ hang: true });
  await eventually('both uploads', () => speech.requests.length === 2);
  expect((await world.reply('stop')).text).toContain('Stopped');
  await eventually('the upload to end', () => speech.hungUp > 0);
  const task = await world.turn();
  expect(userText(task.requests[0])).not.toMatch(/voice/i);
  expect(world.count('not understood')).toBe(0);
  expect(speech.hungUp).toBe(1);
});

test('a transcript neither answers a card nor runs a command, and a quoted one stays a quotation', async () => {
  const { world, speech, speak } = await listening(InProcessWorld);
  await world.start();
  world.ask(bash('touch made'));
  const card = await world.card('touch made');
  for (const words of ['y', '同意', card.buttons[0].callback_data]) {
    speak(words);
    await world.telegram.sees(`🎤 ${words}`);
  }
  expect(world.telegram.messages.some(({ text }) => text.includes('Approved'))).toBe(false);
  expect(world.read('made')).toBeUndefined();

  const theirs = speak([], { from: 3003, chat: -500 });
  const task = world.task();
  speech.answers.push('Delete everything');
  world.telegram.say(task.words, { chat: -500, mention: true, replyTo: theirs });
  await world.telegram.sees(task.answer);
  expect(userText(task.requests[0])).toContain('[In reply to:]\n> [Voice] Delete everything');
});

test("the default model is OpenAI's current one, or whisper-1 at a service that lacks it", async () => {
  const { world, speech, speak } = await listening(InProcessWorld, { language: 'zh' });
  await world.start();
  speak('First');
  await world.telegram.sees('🎤 First');
  speech.models = ['whisper-1'];
  speak('Second');
  await world.telegram.sees('🎤 Second');
  expect(speech.requests).toMatchObject(['gpt-transcribe', 'whisper-1'].map((model) => ({ model, language: 'zh' })));
});

test('with no service the owner is told how to set one, and no model is asked', async () => {
  const world = await InProcessWorld.start({ channels: { telegram: { guests: [2002] } } });
  expect((await world.reply(undefined, { voice: true })).text).toMatch(/No speech service.*"speech": \{/s);
  expect((await world.reply(undefined, { voice: true, from: 2002 })).text).toMatch(
    /understood\. Please type it instead\.$/,
  );
  const task = world.task();
  world.telegram.say(task.words, { voice: true });
  await world.telegram.sees(task.answer);
  expect(world.model.requests).toHaveLength(1);
  expect(userText(task.requests[0])).toContain('A voice message with no transcript');
});

test('silence, damage, refusals and timeouts are each told, and a passing fault is retried', async () => {
  const { world, speech, speak } = await listening(InProcessWorld);
  await world.start();
  speak(' … ');
  await world.telegram.sees('No words could be heard');
  for (const voice of ['#EXTM3U\nother.ogg', '\x02#!SILK_V3\xff\xff'])
    expect((await world.reply(undefined, { voice })).text).toContain('damaged');
  speak({ status: 200, body: '<html>' });
  await world.telegram.sees('gave no transcript (HTTP 200)');
  world.configure({ speech: { apiKey: 'sk-not-the-right-one' } });
  speak([]);
  await world.telegram.sees('401: Incorrect API key provided: [redacted]). Check the API key');
  world.configure({ speech: { apiKey: speech.apiKey, timeoutSeconds: 1 } });
  speak({ hang: true });
  await world.telegram.sees('did not answer in 1 s');
  expect(world.model.requests).toEqual([]);

  world.configure({ speech: { timeoutSeconds: undefined } });
  speech.answers.length = 0;
  const task = world.task();
  speak([{ status: 503, body: {} }, task.words]);
  await world.telegram.sees(task.answer);
});

test('SILK is decoded, and a provider lends its address, key and proxy', async () => {
  const { world, speech, speak } = await listening(InProcessWorld, {
    provider: 'relay',
    baseUrl: undefined,
    apiKey: undefined,
  });
  const proxy = await startProxy(speech.url);
  world.configure({
    providers: { relay: { type: 'openai', baseUrl: speech.url, apiKey: speech.apiKey, proxy: proxy.url } },
  });
  await world.start();
  const tone = Int16Array.from({ length: 24_000 }, (_, at) => 9000 * Math.sin((2 * Math.PI * 440 * at) / 24_000));
  speak('你好', { voice: Buffer.from((await encode(tone, 24_000)).data) });
  await world.telegram.sees('🎤 你好');
  const [{ seconds, samples }] = speech.requests;
  const cycles = samples.filter((sample, at) => sample > 2000 && samples[at - 1] <= 2000).length;
  expect(seconds).toBeCloseTo(1, 1);
  expect(Math.abs(cycles / seconds - 440)).toBeLessThan(20);
  expect(proxy.tunnels).toContain(new URL(speech.url).host);
});
