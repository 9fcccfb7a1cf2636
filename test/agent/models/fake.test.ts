// Other tests rest on the fake's strictness, so that is tested too.
import { expect, test } from 'vitest';
import { call, FakeAnthropic } from '../../fakes/anthropic.ts';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const text = (words) => ({ type: 'text', text: words });
const use = (id) => ({ type: 'tool_use', id, name: 'look', input: {} });
const result = (id, more = {}) => ({ type: 'tool_result', tool_use_id: id, content: 'seen', ...more });
const tool = (more = {}) => ({ name: 'look', input_schema: { type: 'object' }, ...more });
const jpeg = (media_type) => ({ type: 'image', source: { type: 'base64', media_type, data: '/9j/4AAQ' } });
const afterCall = (...content) => ({ messages: [user('hi'), assistant([use('a')]), user(content)] });
const budget = (tokens) => ({ model: 'claude-haiku-4-5', thinking: { type: 'enabled', budget_tokens: tokens } });

async function post(fake, more) {
  const request = {
    model: 'claude-opus-5-6',
    max_tokens: 4000,
    thinking: { type: 'adaptive' },
    messages: [user('hi')],
  };
  const response = await fetch(`${fake.url}/v1/messages`, {
    method: 'POST',
    headers: { 'x-api-key': fake.apiKey, 'anthropic-version': '2023-06-01' },
    body: JSON.stringify({ ...request, ...more }),
  });
  return response.json();
}

test.each([
  [/"thinking.type.disabled" is not/, { thinking: { type: 'disabled' } }],
  [/thinking off/, { model: 'claude-opus-5', thinking: { type: 'disabled' }, output_config: { effort: 'max' } }],
  [/effort level/, { model: 'claude-opus-4-6', output_config: { effort: 'xhigh' } }],
  [/budget_tokens: Too small/, budget(1000)],
  [/must be greater/, budget(4000)],
  [/Expected `thinking`/, { ...budget(2000), ...afterCall(result('a')) }],
  [/display: Extra/, { model: 'claude-sonnet-5-5', thinking: { type: 'between_tools', display: 'omitted' } }],
  [/block_binding: Extra/, { thinking: { type: 'adaptive', block_binding: {} } }],
  [/temperature/, { temperature: 0 }],
  [/tool_choice/, { tools: [tool()], tool_choice: { type: 'any' } }],
  [/end with a user/, { messages: [user('hi'), assistant('So')] }],
  [/role 'system'/, { model: 'claude-sonnet-5', messages: [user('hi'), { role: 'system', content: 'Note' }] }],
  [/without `tool_result`/, afterCall(text('no result'))],
  [/without `tool_result`/, afterCall(text('first'), result('a'))],
  [/unexpected `tool_use_id`/, afterCall(result('a'), result('b'))],
  [/is_error/, afterCall(result('a', { is_error: true, content: [jpeg('image/jpeg')] }))],
  [/must be unique/, { messages: [user('hi'), assistant([use('a'), use('a')]), user([result('a')])] }],
  [/id: Invalid/, { messages: [user('hi'), assistant([use('a:0')]), user([result('a:0')])] }],
  [/top level/, { tools: [tool({ input_schema: { type: 'object', anyOf: [] } })] }],
  [/names must be unique/, { tools: [tool(), tool()] }],
  [/name: Invalid/, { tools: [tool({ name: 'a.b' })] }],
  [/maximum of 4/, { system: Array(5).fill({ ...text('a'), cache_control: { type: 'ephemeral' } }) }],
  [/max_tokens/, { max_tokens: 200_000 }],
  [/prompt is too long/, { ...budget(2000), system: 'x'.repeat(900_000) }],
  [/^model: /, { model: 'claude-none' }],
  [/non-whitespace/, { messages: [user(' ')] }],
  [/non-empty/, { messages: [user([])] }],
  [/media type/, { messages: [user([jpeg('image/png')])] }],
  [/surrogate/, { messages: [user('\ud83d')] }],
  [/extra: Extra/, { extra: 1 }],
])('the fake refuses with %s', async (message, request) => {
  const fake = await FakeAnthropic.start();
  await post(fake, request);
  expect(fake.refusals.splice(0)).toEqual([expect.stringMatching(message)]);
});

test('the fake binds thinking to its text, the block before it and the conversation', async () => {
  const fake = await FakeAnthropic.start();
  const history = [user('hi')];
  for (const words of ['one', 'two', 'three']) {
    history.push(assistant((await post(fake, { messages: history })).content), user(words));
  }
  const verdict = async (change) => {
    const messages = structuredClone(history);
    change(messages);
    await post(fake, { messages });
    return fake.refusals.pop() ?? 'accepted';
  };
  expect(await verdict((all) => all[1].content.shift())).toBe('accepted');
  expect(await verdict((all) => all[5].content.shift())).toBe('accepted');
  expect(await verdict((all) => all[3].content.shift())).toMatch(/^messages.5.*different conversation/);
  expect(await verdict((all) => all.splice(2, 1, user('edited')))).toMatch(/^messages.3.*different conversation/);
  const altered = (fields) => verdict((all) => Object.assign(all[1].content[0], fields));
  expect(await altered({ thinking: 'other' })).toMatch(/`thinking` block.$/);
  expect(await altered({ signature: 'forged' })).toMatch(/`thinking` block.$/);
  expect(await altered({ signature: undefined })).toMatch(/Field required/);
  expect(await altered({ cache_control: { type: 'ephemeral' } })).toMatch(/Extra inputs/);
});

test('the fake follows the script named last by the user, however often it is asked', async () => {
  const fake = await FakeAnthropic.start();
  const first = fake.script('first', call('look'), async ({ model }) => model);
  fake.script('second', 'Second.');
  const last = async (...messages) => (await post(fake, { messages, tools: [tool()] })).content.at(-1);
  const asked = await last(user('second, no: first'));
  const history = [user('first'), assistant([asked]), user([result(asked.id, { content: 'second' })])];
  expect([await last(...history), await last(...history)]).toEqual(Array(2).fill(text('claude-opus-5-6')));
  expect(first.results).toEqual([{ text: 'second', failed: false }]);
  expect(await last(...history, user('second'))).toEqual(text('Second.'));
  expect(await last(...history, assistant('So'), user('and?'))).toEqual(text('OK.'));
});
