// Extra lines for a card, so that a person sees all the data that a URL would send. Pure.
import { unescape as percentDecoded } from 'node:querystring';
import { clipped } from '../i18n/format.ts';
import { code } from '../i18n/markdown.ts';
import type { Mask } from '../i18n/mask.ts';
import { type Text, t } from '../i18n/text.ts';

/** The decoded form may be cut, because the card also shows the whole URL as it is sent. */
const MAX_DECODED = 300;

const HOLDS_SECRET = t(
  '⚠️ **This address holds one of your secrets.** It is hidden here, and would be sent as it is.',
  '⚠️ **这个网址里含有你的密钥。** 此处已隐藏，但批准后会原样发出。',
);

export function addressWarnings(urls: string[], mask: Mask): { lines: Text[]; holdSecret: boolean } {
  const holdSecret = urls.some((url) => mask(url) !== url);
  const decoded = urls
    .filter((url) => /%[89a-f]/i.test(url))
    .map((url) => code(clipped(mask(percentDecoded(url)), MAX_DECODED)))
    .map((shown) => t(`That reads: ${shown}`, `即：${shown}`));
  return { lines: holdSecret ? [...decoded, HOLDS_SECRET] : decoded, holdSecret };
}
