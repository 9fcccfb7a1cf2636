// Markdown becomes nodes, never markup: raw HTML stays text.
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { parseMarkdown } from '../../../channels/markdown/parse.ts';
import { hasLabel } from '../../../channels/markdown/plain.ts';
import {
  type Block,
  type Inline,
  isRegular,
  type Link,
  type List,
  type Table,
} from '../../../channels/markdown/tokens.ts';
import { Code } from './code.tsx';
import { language } from './language.ts';

export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => nodes(parseMarkdown(text)), [text, language.value]);
  return <div class="markdown">{content}</div>;
}

function nodes(tokens: (Block | Inline)[]): ComponentChildren[] {
  return tokens.map(node);
}

function node(token: Block | Inline): ComponentChildren {
  switch (token.type) {
    case 'space':
      return null;
    case 'text':
      return token.text.split('\n').map((line, at) => (at === 0 ? line : [<br key={at} />, line]));
    case 'paragraph':
      return <p>{nodes(token.tokens)}</p>;
    case 'heading':
      return token.depth < 3 ? <h3>{nodes(token.tokens)}</h3> : <h4>{nodes(token.tokens)}</h4>;
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return <token.type>{nodes(token.tokens)}</token.type>;
    case 'hr':
      return <hr />;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return <Code text={token.text} language={token.lang} />;
    case 'list':
      return list(token);
    case 'table':
      return table(token);
    case 'link':
      return link(token);
  }
}

/** A browser numbers a list itself, so irregular numbers and other bullets are written as text. */
function list(token: List): VNode {
  const regular = isRegular(token);
  const items = token.items.map(({ bullet, tokens }, at) => (
    <li key={at}>
      {!regular && <span class="bullet">{`${bullet} `}</span>}
      {nodes(tokens)}
    </li>
  ));
  if (!regular) return <ul class="as-written">{items}</ul>;
  return token.items[0]?.bullet === '•' ? <ul>{items}</ul> : <ol>{items}</ol>;
}

/** An image is shown as a link: loading it would tell its server whatever the model put in the address. */
function link(token: Link): ComponentChildren {
  const { href, text, tokens } = token;
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return hasLabel(token) ? [nodes(tokens), ` (${text})`] : text;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {hasLabel(token) ? nodes(tokens) : text}
    </a>
  );
}

function table({ header, rows, align }: Table): VNode {
  const row = (cells: Inline[][], Tag: 'th' | 'td'): VNode => (
    <tr>
      {cells.map((tokens, at) => (
        <Tag key={at} class={align[at]}>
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
