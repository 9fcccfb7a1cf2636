// Platforms act on some text even in a plain message. Full-width characters look the same, and need no unescaping by
// the app.

/** `<at user_id="all">` and `<@all>` mention people; `<a>` and `<font>` disguise text. */
const TAG_OPENING = /<(?=\s*(?:@|(?:at|a|font)\b))/gi;
const EVERYONE = /@(?=all\b|所有人)/gi;
/** The apps' own links. A tap on one can send a message in the reader's name, such as an approval. */
const APP_SCHEME = /(dtmd|dingtalk|feishu|lark|weixin|wxwork):(?=\/)/gi;

/** Text that reads the same, but cannot mention anyone or trigger an action in the app. */
export function inert(text: string): string {
  return text.toWellFormed().replace(TAG_OPENING, '＜').replace(EVERYONE, '＠').replace(APP_SCHEME, '$1：');
}
