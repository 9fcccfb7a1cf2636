// Telegram's HTML mode, read as strictly as the server reads it.
const STYLES = ['b', 'strong', 'i', 'em', 'u', 'ins', 's', 'strike', 'del', 'tg-spoiler', 'span'];
const TAGS = [...STYLES, 'code', 'pre', 'a', 'blockquote', 'tg-emoji', 'tg-time'];
const NAMED = { lt: '<', gt: '>', amp: '&', quot: '"' };

function decoded(text) {
  return text.replace(/&(?:(lt|gt|amp|quot)|#(\d+)|#x([\da-f]+));/gi, (whole, name, decimal, hex) =>
    name ? (NAMED[name] ?? whole) : String.fromCodePoint(decimal ? Number(decimal) : Number.parseInt(hex, 16)),
  );
}

/** The server drops such formatting without a word. Here it is an error, so that a test notices. */
function mayNest(tag, open) {
  if (open.at(-1) === 'pre' && tag === 'code') return true;
  if (open.includes('pre') || open.includes('code')) return false;
  if (tag === 'code' || tag === 'pre') return open.every((outer) => outer === 'blockquote');
  return STYLES.includes(tag) || !open.includes(tag);
}

/** Returns the text that a person sees, and where its links lead. Throws the server's complaint. */
export function readHtml(html) {
  const open = [];
  const links = [];
  let text = '';
  for (const { 0: piece, index } of html.matchAll(/<[^>]*>?|[^<]+/g)) {
    if (!piece.startsWith('<')) {
      text += decoded(piece);
      continue;
    }
    const at = () => `at byte offset ${Buffer.byteLength(html.slice(0, index))}`;
    const [, closing, tag, attributes] = /^<(\/?)([^\s>]*)([^>]*)/.exec(piece);
    if (!piece.endsWith('>')) throw new Error(`Unclosed start tag ${at()}`);
    if (closing) {
      if (open.pop() !== tag) throw new Error(`Unmatched end tag ${at()}`);
      continue;
    }
    if (!TAGS.includes(tag)) throw new Error(`Unsupported start tag "${tag}" ${at()}`);
    if (!/^(\s+[\w-]+(="[^"]*")?)*$/.test(attributes)) throw new Error(`Empty attribute name in "${tag}" ${at()}`);
    if (!mayNest(tag, open)) throw new Error(`Tag "${tag}" cannot be inside "${open.join(' ')}" ${at()}`);
    if (tag === 'a') links.push(decoded(/href="([^"]*)"/.exec(attributes)?.[1] ?? ''));
    open.push(tag);
  }
  if (open.length) throw new Error(`Can't find end tag corresponding to start tag "${open.at(-1)}"`);
  return { text, links };
}
