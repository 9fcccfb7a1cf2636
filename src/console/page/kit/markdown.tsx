// Markdown becomes nodes, never markup: what is not listed here, raw HTML included, stays text.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Code } from './code.tsx';
import { language } from './words.ts';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: '\u00a0' };

export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => {
    try {
      return nodes(Lexer.lex(text, { gfm: true, breaks: true }));
    } catch {
      // Nested more deeply than the stack allows.
      return text;
    }
  }, [text, language.value]);
  return <div class="markdown">{content}</div>;
}

function nodes(tokens: Token[]): ComponentChildren[] {
  return (tokens as MarkedToken[]).map(node);
}

function node(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'text':
      return token.tokens
        ? nodes(token.tokens)
        : token.text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (all, name) => ENTITIES[name] ?? all);
    case 'escape':
      return token.text;
    case 'paragraph':
      return <p>{nodes(token.tokens)}</p>;
    case 'heading':
      return token.depth < 3 ? <h3>{nodes(token.tokens)}</h3> : <h4>{nodes(token.tokens)}</h4>;
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return <token.type>{nodes(token.tokens)}</token.type>;
    case 'br':
    case 'hr':
      return <token.type />;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return <Code text={token.text} language={token.lang} />;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'list':
      return token.ordered ? <ol start={Number(token.start)}>{nodes(token.items)}</ol> : <ul>{nodes(token.items)}</ul>;
    case 'list_item':
      return <li>{nodes(token.tokens)}</li>;
    case 'table':
      return table(token);
    case 'link':
      return link(token.href, nodes(token.tokens));
    case 'image':
      // Loading it would tell its server whatever the model put in the address.
      return link(token.href, token.text || token.href);
    default:
      return token.block ? <p class="verbatim">{token.raw}</p> : token.raw;
  }
}

function link(href: string, content: ComponentChildren): ComponentChildren {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return content;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {content}
    </a>
  );
}

function table({ header, rows }: Tokens.Table): VNode {
  const row = (cells: Tokens.TableCell[], Tag: 'th' | 'td'): VNode => (
    <tr>
      {cells.map(({ tokens, align }, at) => (
        <Tag key={at} class={align ?? undefined}>
          {nodes(tokens)}
        </Tag>
      ))}
    </tr>
  );
  return (
    <div class="scrolls">
      <table>
        <thead>{row(header, 'th')}</thead>
        <tbody>{rows.map((cells) => row(cells, 'td'))}</tbody>
      </table>
    </div>
  );
}
