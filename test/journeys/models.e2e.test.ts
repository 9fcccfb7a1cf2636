// The journeys of models.test.ts that need a real process or a system program.
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { bash, held } from './kit.ts';

const [SONNET, OPUS] = ['claude-sonnet-5-6', 'claude-opus-5-6'];

const change = (settings) => call('update_session_settings', { reason: 'A hard problem', ...settings });
const look = call('list_dir', { path: '.' });
const settingsOf = ({ model, output_config }) => [model, output_config?.effort];

describe('update_session_settings', () => {
  test('thinking applies from the next request and the model from the next turn, in this session only', async () => {
    const world = await World.start();
    const step = held(look);
    const task = world.ask(change({ model: 'opus', thinking: 'high' }), step);
    const card = await world.card();
    for (const line of [`${SONNET} → ${OPUS}`, 'medium → high', 'A hard problem']) expect(card.text).toContain(line);
    world.telegram.press(card, 'Approve');
    await step.reached();
    const joining = world.ask();
    await world.reply('/status');
    step.release();
    await world.telegram.sees(joining.answer);

    await world.restart();
    const next = await world.turn();
    expect(userText(next.requests[0])).toContain(task.words);
    await world.reply('/new');
    await world.turn();
    expect(world.model.requests.map(settingsOf)).toEqual([
      [SONNET, 'medium'],
      [SONNET, 'high'],
      [SONNET, 'high'],
      [OPUS, 'high'],
      [SONNET, 'medium'],
    ]);
  });

  test('a restart in the middle of the turn does not bring the new model forward', async () => {
    const world = await World.start({ language: 'zh' });
    const task = world.ask(change({ model: 'Opus 5.5', reason: '你要求换成 opus' }), bash('touch a'));
    const card = await world.card('切换模型');
    await world.reply('/status');
    await world.restart();
    world.telegram.press(card, '批准');
    const second = await world.card('touch a');
    await world.reply('/status');
    await world.restart();
    world.telegram.press(second, '批准');
    await world.telegram.sees(task.answer);
    await world.turn();

    expect(world.model.requests.map(({ model }) => model)).toEqual([SONNET, SONNET, SONNET, 'claude-opus-5-5']);
  });
});

describe('failures', () => {
  test('a wrong key is named once, and Try again works when the config is corrected', async () => {
    const world = await World.start({ language: 'zh', providers: { anthropic: { apiKey: 'sk-ant-wrong-key' } } });
    const task = world.ask();
    const failure = await world.telegram.sees('API 密钥无效');
    await world.reply('/status');
    await world.restart();
    world.configure({ providers: { anthropic: { apiKey: world.model.apiKey } } });
    world.telegram.press(failure, '重试');

    await world.telegram.sees(task.answer);
    expect(world.count('API 密钥无效')).toBe(1);
  });
});
