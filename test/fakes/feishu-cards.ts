// Reads a card as Feishu would: what it refuses, and what a person then sees.
import { Lexer } from 'marked';

export class Refused extends Error {
  constructor(code, message, status = 400) {
    super(message);
    Object.assign(this, { code, status });
  }
}

const bad = (why) => new Refused(230099, `Failed to create card content, ${why}`);
const decoded = (text) => text.replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(code));

/** A tag outside code would be live. Inside code nobody has confirmed that it is not, so it counts too. */
function readMarkdown(content, seen) {
  if (/<\s*(at|a|font|link|person)\b/i.test(content)) throw bad('a live tag');
  const all = (tokens, gap = '') => tokens.map(read).filter(Boolean).join(gap);
  const read = (token) => {
    if (token.type === 'image') throw bad('ErrCode: 200570; invalid image key');
    if (token.type === 'html') throw bad('a live tag');
    if (token.type === 'link') seen.links.push(token.href);
    if (token.type === 'code' || token.type === 'codespan') return token.text;
    if (token.type === 'list') return all(token.items, '\n');
    if (token.type === 'list_item' || token.type === 'blockquote') return all(token.tokens, '\n');
    if (token.type !== 'table') return token.tokens ? all(token.tokens) : decoded(token.text ? token.raw : '');
    if (++seen.tables > 3) throw bad('ErrCode: 11310; card table number over limit');
    return [token.header, ...token.rows].map((row) => all(row, ' | ')).join('\n');
  };
  return all(Lexer.lex(content), '\n');
}

export function readCard(card) {
  if (card?.schema !== '2.0' || !Array.isArray(card.body?.elements)) throw bad('not a 2.0 card');
  if (card.config?.update_multi !== true) throw bad('a 2.0 card must be shared');
  const seen = { lines: [], plain: [], buttons: [], links: [], tables: 0, components: 0 };
  const plain = (text) => {
    if (text?.tag !== 'plain_text' || typeof text.content !== 'string') throw bad('not plain text');
    seen.components++;
    return text.content;
  };
  const read = (element) => {
    if (++seen.components > 200) throw bad('ErrCode: 11310; element exceeds the limit');
    if (element.tag === 'markdown') seen.lines.push(readMarkdown(element.content, seen));
    else if (element.tag === 'div') seen.lines.push(seen.plain[seen.plain.push(plain(element.text)) - 1]);
    else if (element.tag === 'column_set') element.columns.forEach(read);
    else if (element.tag === 'column') element.elements.forEach(read);
    else if (element.tag === 'button' && element.behaviors?.[0]?.type === 'callback') {
      seen.buttons.push({ label: plain(element.text), value: element.behaviors[0].value });
    } else throw bad(`unsupported tag ${element.tag}`);
  };
  card.body.elements.forEach(read);
  return { ...seen, text: seen.lines.join('\n') };
}
