import { expect, test } from 'vitest';
import { configSchema } from '../../src/config/schema.ts';

const providers = { openai: { apiKey: 'sk-one' }, anthropic: { apiKey: 'sk-two' } };

test.each([
  [{ provider: 'openai' }, undefined],
  [{ apiKey: 'sk-three' }, 'speech.baseUrl'],
  [{ provider: 'openai', baseUrl: 'https://other.test/v1' }, 'speech.baseUrl'],
  [{ provider: 'anthropic' }, 'speech.provider'],
  [{ provider: 'openai', language: 'Chinese' }, 'speech.language'],
])('speech %j is faulted at %s', (speech, path) => {
  expect(configSchema.safeParse({ providers, speech }).error?.issues[0].path.join('.')).toBe(path);
});
