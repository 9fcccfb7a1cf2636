// The journeys of journeys.test.ts that need a real process or a system program.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findProgram } from '../../../src/system/programs.ts';
import { userText } from '../../fakes/anthropic.ts';
import { World } from '../../support/gateway.ts';
import { needs } from '../../support/programs.ts';
import { eventually } from '../../support/util.ts';
import { listening } from './journey-support.ts';

/** One second: 50 frames of the 12.2 kbit/s mode. */
const AMR = Buffer.concat([Buffer.from('#!AMR\n'), ...Array(50).fill(Buffer.from([0x3c, ...Array(31).fill(0x55)]))]);

test('a voice message is transcribed after admission, shown, masked, and outlives kill -9', async () => {
  const { world, speech, speak } = await listening(World, { language: 'zh' });
  await world.start();
  speak([], { from: 3003 });
  speak({ hang: true });
  await eventually('the upload', () => speech.requests.length > 0);
  const task = world.task();
  speech.answers.push(`${task.words} 密钥是 *${speech.apiKey}*`);
  await world.restart();
  await world.telegram.sees(task.answer);
  expect(speech.requests).toEqual(Array(2).fill({ model: 'gpt-transcribe', language: 'zh', format: 'ogg' }));
  expect(userText(task.requests[0])).toContain(`[Voice] ${task.words} 密钥是 *[redacted]*`);
  expect(world.count(`🎤 ${task.words} 密钥是 *[redacted]*`)).toBe(1);
});

test('a recording that was not understood is kept, and the agent learns where with the next message', async () => {
  const world = await World.start();
  await world.reply(undefined, { voice: 'OggS my words' });
  await world.restart();
  const task = await world.turn();
  const [path] = /\/[^"\s]+\/input\/[^"\s]+/.exec(userText(task.requests[0])) ?? [];
  expect(readFileSync(path, 'utf8')).toBe('OggS my words');
});

test('AMR goes through ffmpeg, whose absence is told', async (context) => {
  const ffmpeg = findProgram(['ffmpeg'], process.env);
  needs(context, ffmpeg, 'ffmpeg');
  const { world, speech, speak } = await listening(World);
  world.env.PATH = world.path('bin');
  mkdirSync(world.env.PATH);
  for (const name of ['sh', 'sleep', 'cat', 'grep'])
    symlinkSync(findProgram([name], process.env), world.path(`bin/${name}`));
  await world.start();
  speak([], { voice: AMR });
  await world.telegram.sees('needs ffmpeg');
  symlinkSync(ffmpeg, world.path('bin/ffmpeg'));
  speak('Hello', { voice: AMR });
  await world.telegram.sees('🎤 Hello');
  expect(speech.requests[0].seconds).toBeCloseTo(1, 1);
});
