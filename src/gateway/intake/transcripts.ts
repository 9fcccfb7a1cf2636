// The text of a voice message. It is made while the message is still in the inbox, so a crash only repeats the work.
import { clipped } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import type { Outgoing } from '../../outbox/message.ts';

const MAX_ECHO_LENGTH = 200;
const FOR_GUESTS = t('Please type it instead.', '请改用文字。');

/** `why` is Markdown. It may describe the set-up, so a guest sees it only if it is `safeForGuests`. */
export type Transcript = { words: string } | { why: Text; safeForGuests?: boolean };

/** Shows the sender what was understood, so that they can catch a mistake, or why nothing was. */
export function echoOf(transcript: Transcript, toOwner: boolean): Outgoing {
  if ('words' in transcript)
    return { text: verbatim(`🎤 ${plain(clipped(transcript.words, MAX_ECHO_LENGTH))}`), tone: 'remark' };
  const why = toOwner || transcript.safeForGuests ? transcript.why : FOR_GUESTS;
  return { text: t(`⚠️ The voice message was not understood. ${why.en}`, `⚠️ 没能识别这条语音。${why.zh}`) };
}
