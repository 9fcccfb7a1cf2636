import { z } from 'zod';
import * as field from '../fields.ts';
import { nearest } from '../nearest.ts';
import type { ProviderConfig } from './providers.ts';
import { proxy } from './shared.ts';

const language = field.text.refine(
  (value) => /^[a-z]{2,3}$/.test(value),
  field.advise('Give a short language code, such as zh or en.', '请填写简短的语言代码，例如 zh 或 en。'),
);

export const speech = z.strictObject({
  provider: field.text.optional().describe('One of the providers, whose address, key and proxy are used.'),
  baseUrl: field.root.optional().describe("The address of a service with OpenAI's transcription API."),
  apiKey: field.token.optional().describe('The API key. A service of your own may need none.'),
  model: field.text
    .optional()
    .describe('The transcription model. Without it, gpt-transcribe, or whisper-1 where that is unknown.'),
  language: language.optional().describe('The spoken language, such as zh. Without it the service guesses.'),
  timeoutSeconds: field
    .number(z.number().positive().max(600))
    .default(60)
    .describe('How long a transcript is waited for, retries included.'),
  proxy,
});

export type SpeechConfig = z.output<typeof speech>;

export function checkSpeech(
  { speech, providers }: { speech?: SpeechConfig; providers: Record<string, ProviderConfig> },
  context: z.RefinementCtx,
): void {
  if (!speech) return;
  const refuse = (key: string, { params }: ReturnType<typeof field.advise>): void =>
    context.addIssue({ code: 'custom', path: ['speech', key], params });
  const names = Object.keys(providers).filter((name) => providers[name]?.type === 'openai');
  // With both, a provider's key would be sent to another address.
  if (!speech.provider === !speech.baseUrl) {
    refuse('baseUrl', field.advise('Give either "baseUrl" or "provider".', '"baseUrl" 和 "provider" 请填写其中一项。'));
  } else if (speech.provider && !names.includes(speech.provider)) {
    const advice = field.advise(
      'Name one of the "providers" that speaks OpenAI\'s API, or give "baseUrl" instead.',
      '请填写 "providers" 中使用 OpenAI 接口的服务商，或改填 "baseUrl"。',
      (typed) => nearest(typed, names),
    );
    refuse('provider', advice);
  }
}
