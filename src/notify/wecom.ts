import { t } from '../i18n/text.ts';
import { errcodeResult, type Platform } from './platform.ts';
import { BAD_MESSAGE, BUSY, TOO_FAST, UNKNOWN_ROBOT } from './refusals.ts';

/** It has no signature, and it counts the text alone. */
export const wecom: Platform = {
  name: t('WeCom', '企业微信'),
  length: 2048,
  // The limit is 20 a minute. The extra seconds cover requests that bunch up on the way.
  pace: { sends: 20, perMs: 65_000 },
  measure: (text) => Buffer.byteLength(text),
  request: (content, { url }) => ({ url, body: { msgtype: 'text', text: { content } } }),
  resultSchema: errcodeResult,
  refusals: { [-1]: BUSY, 40058: BAD_MESSAGE, 44004: BAD_MESSAGE, 45009: TOO_FAST, 93000: UNKNOWN_ROBOT },
};
