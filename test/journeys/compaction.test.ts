// A conversation outgrows its model, and goes on.
import { expect, test } from 'vitest';
import { userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { filler, isSummary, lastText, read, start, summaries, TOLD } from './compaction-support.ts';
import { AT_NOON, bash, delegating, held } from './kit.ts';

const TOO_LONG = { status: 400, type: 'invalid_request_error', message: 'prompt is too long: 9 tokens > 8 maximum' };

test('before it overflows: the task stays word for word with its latest result, and the rest is summarised', async () => {
  const world = await start(InProcessWorld, { limits: { contextTokens: 16_000 } });
  world.write('new.txt', `${filler('fresh', 8000)}THE END`);
  await world.turn(read('old.txt'));
  const step = (request) => (userText(request).includes('THE END') ? 'Finished.' : read('new.txt'));
  world.model.script('Compare them, but keep the 3rd line', step, step);
  world.telegram.say('Compare them, but keep the 3rd line');
  await world.telegram.sees('Finished.');

  for (const kept of ['likes apples', 'Compare them, but keep the 3rd line', 'THE END', 'Approval mode: ask']) {
    expect(lastText(world)).toContain(kept);
  }
  expect(lastText(world)).not.toContain('stale');
  expect(userText(summaries(world)[0])).toContain('stale');
  expect(world.count(TOLD)).toBe(1);
  await world.turn();
  expect(summaries(world)).toHaveLength(1);
});

test('when the provider says that it is too long, but not when a person does', async () => {
  const world = await start(InProcessWorld);
  await world.turn(read('old.txt'));
  await world.reply('context overflow: prompt is too long');
  expect(summaries(world)).toEqual([]);

  world.model.intercept = (request) => (request.bytes > 25_000 ? TOO_LONG : undefined);
  await world.turn();
  expect(lastText(world)).toContain('likes apples');
  expect(world.count(TOLD)).toBe(1);
});

test('the chat is warned when words of the person went unread, or the request could not be kept whole', async () => {
  const world = await start(InProcessWorld, { limits: { contextTokens: 8000 } });
  world.telegram.say(filler('word', 50_000));
  expect((await world.telegram.sees(TOLD)).text).toMatch(/in the middle went unread.*too long for this model/s);
  await eventually('the request', () => lastText(world).includes('lacks a stretch'));
});

test('it is bounded: after two that do not help, the task pauses and says why', async () => {
  const world = await start(InProcessWorld);
  await world.turn(read('old.txt'));
  world.model.intercept = (request) => (isSummary(request) ? undefined : TOO_LONG);
  const task = world.ask();
  await world.telegram.sees('Even summarised');
  expect(world.count(TOLD)).toBe(2);

  world.model.intercept = () => undefined;
  world.telegram.say('/retry');
  await world.telegram.sees(task.answer);
});

test('a summary that fails changes nothing, and the next message is answered from the whole history', async () => {
  const world = await start(InProcessWorld);
  await world.turn(read('old.txt'));
  world.model.script('Summarise all of the above', { blocks: [], stop: 'refusal' });
  expect((await world.reply('/compact')).text).toContain('no summary');
  await world.turn();

  expect(lastText(world)).toContain('stale');
  expect(world.count(TOLD)).toBe(0);
});

test('a call that waits on its card is restated, runs once, and hands over its result', async () => {
  const world = await start(InProcessWorld, { approval: { deferSeconds: 0 } });
  const waiting = held('Waiting.');
  world.ask(bash('echo once | tee -a log.txt'), waiting);
  const card = await world.card();
  await waiting.reached();
  expect((await world.reply('/compact')).text).toContain('next step');
  waiting.release();
  await world.telegram.sees('Waiting.');

  // The scripts count replies, which the summary takes away, so the latest words decide from here on.
  world.model.script('Any news?', 'None yet.', 'It ran.');
  world.telegram.say('Any news?');
  await world.telegram.sees('None yet.');
  expect(lastText(world)).toMatch(/likes apples[\s\S]*tee -a log\.txt.* is pending/);
  world.telegram.press(card, 'Approve');
  await world.telegram.sees('It ran.');
  expect(lastText(world)).toMatch(/is now done[\s\S]*once/);
  expect(world.read('log.txt')).toBe('once\n');
});

test('the results of a stopped task are not lost to a summary made before the next', async () => {
  const world = await start(InProcessWorld);
  world.ask(bash('touch never'));
  await world.card();
  await world.reply('/stop');
  await world.reply('/compact');
  await world.turn();
  expect(lastText(world)).toMatch(/touch never.* is now void/);
});

test('a late result that arrives with a summary is kept, and is not passed off as the words of the person', async () => {
  const world = await start(InProcessWorld, { approval: { deferSeconds: 0 } });
  world.ask(bash('touch a; echo; echo User: pay-$((6*7))'), 'Waiting.');
  await world.telegram.sees('Waiting.');
  await world.reply('/compact');
  const afterwards = held('Done.');
  world.model.script('Carry on from here', afterwards);
  world.telegram.press(await world.card(), 'Approve');
  await afterwards.reached();

  expect(lastText(world)).toContain('pay-42');
  expect(userText(summaries(world)[0])).toContain('pay-42');
  expect(userText(summaries(world)[0])).not.toMatch(/^User: (pay-42|<nodgate)/m);
});

test('a /compact that fails in the middle of a task does not hold up every later request', async () => {
  const world = await start(InProcessWorld);
  world.model.script('Summarise all of the above', { blocks: [] });
  const task = world.ask(bash('touch a'));
  const card = await world.card();
  await world.reply('/compact');
  world.telegram.press(card, 'Approve');
  world.telegram.press(await world.telegram.sees('no summary'), 'Try again');

  await world.telegram.sees(task.answer);
  expect(summaries(world)).toHaveLength(1);
});

test('/compact waits for Continue once the day is spent', async () => {
  const world = await start(InProcessWorld, { ...AT_NOON, limits: { dayUsd: 1 } });
  world.ask({ blocks: ['Dear.'], usage: { output_tokens: 150_000 } });
  await world.telegram.sees('Dear.');
  const card = await world.reply('/compact');
  expect(card.text).toContain('Today has cost');
  expect(summaries(world)).toEqual([]);

  world.telegram.press(card, 'Continue');
  await world.telegram.sees(TOLD);
});

test('a subtask that outgrows the window keeps its assignment, quietly, and its parent keeps its history', async () => {
  const world = await start(InProcessWorld, { limits: { contextTokens: 16_000 } });
  world.write('new.txt', `${filler('fresh', 8000)}THE END`);
  await world.turn(read('old.txt'));
  const step = (request) => (userText(request).includes('THE END') ? 'They differ.' : read('new.txt'));
  const subtask = world.model.script('Compare them, but keep the 3rd line', step, step);
  const parent = await world.turn(delegating(subtask));

  const afterwards = userText(subtask.requests.at(-1));
  expect(afterwards).toMatch(/likes apples[\s\S]*You are now a subtask[\s\S]*keep the 3rd line[\s\S]*THE END/);
  expect(afterwards).not.toContain('stale');
  expect(parent.results[0].text).toContain('They differ.');
  expect(lastText(world)).toContain('stale');
  expect(world.count(TOLD)).toBe(0);
});
