// One reading of Markdown for every channel: GFM, changed where it would hide or misread what a chat holds.
import { Lexer, type Token as LooseToken, type MarkedToken, Tokenizer, type Tokens, type TokensList } from 'marked';

/** Never `html` or `def`. The `text` of a token is as it should be read: nothing in it is escaped. */
export type Token = MarkedToken;

/** The lexer recurses, and rescans a paragraph for each mark. Past these limits the marks stay as text. */
const DEEPEST = 12;
const MOST_MARKS = 2000;
const MOST_COLUMNS = 64;

const CJK = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\uff00-\uffef]/u;
const STRONG = /^\*\*(?![\s*])(?:(?!\*\*).)+(?<![\s*])\*\*(?!\*)/s;
const STRUCK = /^~~(?![\s~])(?:(?!~~).)+(?<![\s~])~~(?!~)/s;
const ADDRESS = /^(?:https?:\/\/|www\.)[^\s<，。、；：！？（）【】《》「」“”]*/i;

/** GFM wants a space on the far side of `**注意：**`, and Chinese is written with none. */
function cjkSpan(pattern: RegExp, src: string, masked: string): string | undefined {
  const start = masked.length - src.length;
  const length = pattern.exec(masked.slice(start))?.[0].length;
  if (!length || masked[start - 1] === src[0]) return undefined;
  return CJK.test(masked.slice(Math.max(0, start - 1), start + length + 1)) ? src.slice(0, length) : undefined;
}

class ChatTokenizer extends Tokenizer {
  override html(): undefined {}

  override tag(): undefined {}

  /** A definition would vanish from view, and be out of reach of the other parts of a long message. */
  override def(): undefined {}

  override fences(src: string): Tokens.Code | undefined {
    const token = super.fences(src);
    // marked adds a line end to code that is empty or already has one.
    return token && { ...token, text: token.text.replace(/\n$/, '') };
  }

  /** GFM drops the cells that a row has too many, as after the pipe in `ls | wc`. The last cell takes them. */
  override table(src: string): Tokens.Table | undefined {
    if ((src.split('\n', 1)[0] ?? '').split('|').length > MOST_COLUMNS) return undefined;
    const token = super.table(src);
    const lines = token?.raw.split('\n').slice(2) ?? [];
    token?.rows.forEach((row, index) => {
      const cells = (lines[index] ?? '')
        .trim()
        .replace(/^\||(?<!\\)\|$/g, '')
        .split(/(?<!\\)\|/);
      const last = row.at(-1);
      if (!last || cells.length <= row.length) return;
      last.text = cells
        .slice(row.length - 1)
        .join('|')
        .replaceAll('\\|', '|')
        .trim();
      last.tokens = this.lexer.inline(last.text);
    });
    return token;
  }

  override emStrong(src: string, masked: string, before?: string): Tokens.Em | Tokens.Strong | undefined {
    const raw = src.startsWith('**') && cjkSpan(STRONG, src, masked);
    return raw ? { type: 'strong', ...this.#doubled(raw) } : super.emStrong(src, masked, before);
  }

  /** A single tilde is a home folder or a range. */
  override del(src: string, masked: string, before?: string): Tokens.Del | undefined {
    if (!src.startsWith('~~')) return undefined;
    const raw = cjkSpan(STRUCK, src, masked);
    return raw ? { type: 'del', ...this.#doubled(raw) } : super.del(src, masked, before);
  }

  #doubled(raw: string): Omit<Tokens.Strong, 'type'> {
    const text = raw.slice(2, -2);
    return { raw, text, tokens: this.lexer.inlineTokens(text) };
  }
}

/** A bare address ends at Chinese punctuation, which no space precedes, and its escapes count as they do in text. */
function bareAddress(this: { lexer: Lexer }, src: string): Tokens.Link | undefined {
  const address = this.lexer.state.inLink ? undefined : ADDRESS.exec(src)?.[0];
  const link = address && this.lexer.options.tokenizer?.url(address);
  if (!link) return undefined;
  // Final punctuation has been left out, and the backslash that escapes it goes with it.
  const raw = link.raw.replace(/(\\.)|\\$/g, '$1');
  const text = raw.replace(/\\([!-/:-@[-`{-~])/g, '$1');
  return { ...link, raw, text, href: link.href.slice(0, -link.raw.length) + text, tokens: [literal(text)] };
}

export function literal(text: string): Tokens.Text {
  return { type: 'text', raw: text, text };
}

class BoundedLexer extends Lexer {
  #depth = 0;

  override blockTokens(src: string, tokens: LooseToken[] = [], clipped = false): TokensList {
    if (this.#depth >= DEEPEST) tokens.push({ ...literal(src), type: 'paragraph', tokens: [literal(src)] });
    else this.#deeper(() => super.blockTokens(src, tokens, clipped));
    return tokens as TokensList;
  }

  override inlineTokens(src: string, tokens: LooseToken[] = []): LooseToken[] {
    const marks = src.replace(/\\.|[^*_~[)\\]+/gs, '').length;
    if (this.#depth >= DEEPEST || marks > MOST_MARKS) tokens.push(literal(src));
    else this.#deeper(() => super.inlineTokens(src, tokens));
    return tokens;
  }

  #deeper(lex: () => void): void {
    this.#depth++;
    lex();
    this.#depth--;
  }
}

export function parseMarkdown(markdown: string): Token[] {
  const extensions = { inline: [bareAddress], renderers: {}, childTokens: {} };
  return [...new BoundedLexer({ gfm: true, tokenizer: new ChatTokenizer(), extensions }).lex(markdown)] as Token[];
}

/** What a token or table cell holds, typed so that a `switch` on `type` narrows. */
export function childrenOf(parent: { tokens?: LooseToken[] }): Token[] {
  return (parent.tokens ?? []) as Token[];
}
