// Turns a recording into text, or into the reason why that failed. The decoder and the service client load on first use.
import type { Core } from '../../gateway/core.ts';
import type { FeatureServices } from '../../gateway/feature.ts';
import { plainText } from '../../i18n/markdown.ts';
import { textOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';

const SILENCE = t(
  'No words could be heard in it. Say it again, or type it.',
  '没有听到说话内容。请再说一遍，或改用文字。',
);
const NOT_SET_UP = t(
  'No speech service is set up, so please type it. To use voice, add this to config.json (see docs/abilities/voice.md):',
  '还没有配置语音识别服务，请先改用文字。要使用语音，请在 config.json 中加入（详见 docs/abilities/voice.md）：',
);
const EXAMPLE = `\`\`\`json
"speech": {
  "baseUrl": "https://api.openai.com/v1",
  "apiKey": "…",
  "model": "gpt-transcribe"
}
\`\`\``;

export function transcriber({ config, env }: Pick<Core, 'config' | 'env'>): FeatureServices['transcribe'] {
  return async (recording, mask, signal) => {
    const { speech, providers } = config();
    if (!speech) return { why: t(`${NOT_SET_UP.en}\n${EXAMPLE}`, `${NOT_SET_UP.zh}\n${EXAMPLE}`) };
    try {
      const [{ uploadOf }, service] = await Promise.all([import('./audio.ts'), import('./service.ts')]);
      const file = await uploadOf(recording, env(), signal);
      const words = await service.transcribe(service.serviceOf(speech, providers, mask), file, signal);
      return /[\p{L}\p{N}]/u.test(words) ? { words } : { why: SILENCE, safeForGuests: true };
    } catch (error) {
      return { why: plainText(textOf(error)) };
    }
  };
}
