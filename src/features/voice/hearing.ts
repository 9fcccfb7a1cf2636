// Gives a voice message its transcript. That happens while the message is still in the inbox, so a crash only repeats it.
import type { Config } from '../../config/schema.ts';
import { clipped } from '../../i18n/format.ts';
import { plain, plainText } from '../../i18n/markdown.ts';
import { textOf } from '../../i18n/problem.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import type { Outgoing } from '../../outbox/message.ts';

const LONGEST_ECHO = 200;
const SILENCE = t(
  'No words could be heard in it. Say it again, or type it.',
  '没有听到说话内容。请再说一遍，或改用文字。',
);
const FOR_GUESTS = t('Please type it instead.', '请改用文字。');
const NOT_SET_UP = t(
  'No speech service is set up, so please type it. To use voice, add this to config.json (see docs/abilities/voice.md):',
  '还没有配置语音识别服务，请先改用文字。要使用语音，请在 config.json 中加入（详见 docs/abilities/voice.md）：',
);
const EXAMPLE = `\`\`\`json
"speech": {
  "baseUrl": "https://api.openai.com/v1",
  "apiKey": "…",
  "model": "whisper-1"
}
\`\`\``;

/** `why` is Markdown, for an owner. */
export type Heard = { words: string } | { why: Text };
export type Hear = (recording: Buffer, signal: AbortSignal) => Promise<Heard>;

interface Dependencies {
  config(): Config;
  env(): NodeJS.ProcessEnv;
  mask(text: string): string;
}

/** Never rejects. */
export function hearing({ config, env, mask }: Dependencies): Hear {
  return async (recording, signal) => {
    const { speech, providers } = config();
    if (!speech) return { why: t(`${NOT_SET_UP.en}\n${EXAMPLE}`, `${NOT_SET_UP.zh}\n${EXAMPLE}`) };
    try {
      const [{ uploadOf }, { serviceOf, transcribe }] = await Promise.all([
        import('./audio.ts'),
        import('./service.ts'),
      ]);
      const file = await uploadOf(recording, env(), signal);
      const words = await transcribe(serviceOf(speech, providers, mask), file, signal);
      return /[\p{L}\p{N}]/u.test(words) ? { words } : { why: SILENCE };
    } catch (error) {
      return { why: plainText(textOf(error)) };
    }
  };
}

/** What was heard, so that a mishearing can be caught, or why nothing was. A guest is told nothing of the setup. */
export function echoOf(heard: Heard, toOwner: boolean): Outgoing {
  if ('words' in heard) return { text: verbatim(`🎤 ${plain(clipped(heard.words, LONGEST_ECHO))}`), tone: 'remark' };
  const why = toOwner || heard.why === SILENCE ? heard.why : FOR_GUESTS;
  return { text: t(`⚠️ The voice message was not understood. ${why.en}`, `⚠️ 没能识别这条语音。${why.zh}`) };
}
