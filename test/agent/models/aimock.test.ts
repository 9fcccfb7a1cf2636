// Our fakes share our reading of the APIs. This server was written by others.
import { LLMock } from '@copilotkit/aimock';
import { expect, onTestFinished, test } from 'vitest';
import { clientOf, text, user } from './support.ts';

test.each([
  ['anthropic', {}],
  ['openai', { api: 'responses' }],
  ['openai', { api: 'chat' }],
  ['deepseek', {}],
  ['gemini', {}],
])('%s %j talks, calls tools and fails against aimock', async (name, settings) => {
  const mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 3 });
  mock.on({ hasToolResult: true }, { content: '看到了。' });
  mock.onMessage('look', { reasoning: 'Hm.', toolCalls: [{ name: 'read_file', arguments: '{"path":"a.txt"}' }] });
  const url = await mock.start();
  onTestFinished(() => mock.stop());
  const { step, failure } = clientOf({ [name]: { apiKey: 'key', baseUrl: `${url}/v1`, ...settings } });

  const [history, deltas] = [[user('look')], []];
  const asked = await step(history);
  expect([asked.stop, asked.blocks.at(-1)]).toMatchObject(['calls', { name: 'read_file', input: { path: 'a.txt' } }]);
  const told = await step(history, { onText: (delta) => deltas.push(delta) });
  expect([told.stop, told.blocks.at(-1), deltas.join('')]).toEqual(['end', text('看到了。'), '看到了。']);

  mock.nextRequestError(429, { message: 'Slow down' });
  expect(await failure()).toMatchObject({ failure: 'busy', message: 'Slow down' });
});
