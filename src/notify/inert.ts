// Even a plain message is live in places. Full-width twins read the same and rely on no client's unescaping.

/** `<at user_id="all">` and `<@all>` mention people; `<a>` and `<font>` disguise text. */
const TAG_OPENING = /<(?=\s*(?:@|(?:at|a|font)\b))/gi;
const EVERYONE = /@(?=all\b|所有人)/gi;
/** The apps' own links. A tap on one can send a message in the reader's name, such as an approval. */
const APP_SCHEME = /(dtmd|dingtalk|feishu|lark|weixin|wxwork):(?=\/)/gi;

/** The same words, unable to mention anyone or to act for the reader. */
export function inert(text: string): string {
  return text.toWellFormed().replace(TAG_OPENING, '＜').replace(EVERYONE, '＠').replace(APP_SCHEME, '$1：');
}
