// What the parser makes and the renderers read. A `text` is as it should be seen: nothing in it is escaped.

export interface Text {
  type: 'text';
  text: string;
}

export interface Emphasis {
  type: 'strong' | 'em' | 'del';
  /** As it was written, such as `**`. */
  mark: string;
  tokens: Inline[];
}

export interface CodeSpan {
  type: 'codespan';
  text: string;
}

/** An image is a link too. An address that stands by itself has no label, so no `tokens`. */
export interface Link {
  type: 'link';
  href: string;
  /** The address as it was written, which for `www.example.com` is not `href`. */
  text: string;
  tokens: Inline[];
}

export type Inline = Text | Emphasis | CodeSpan | Link;

export interface ListItem {
  raw: string;
  /** `•`, or else what was written, where it could be part of what is said: `5.`, `+`. */
  bullet: string;
  tokens: Block[];
}

export interface List {
  type: 'list';
  /** Blank lines separate its items. */
  loose: boolean;
  items: ListItem[];
}

export interface Table {
  type: 'table';
  align: ('left' | 'center' | 'right' | undefined)[];
  header: Inline[][];
  /** Each has as many cells as the header. */
  rows: Inline[][][];
}

export type BlockContent =
  | { type: 'space' }
  | { type: 'hr' }
  | { type: 'paragraph'; tokens: Inline[] }
  | { type: 'heading'; depth: number; tokens: Inline[] }
  | { type: 'code'; lang: string; text: string }
  | { type: 'blockquote'; tokens: Block[] }
  | List
  | Table;

/** `raw` is its source, without the indentation or quotation marks of what it is nested in. */
export type Block = BlockContent & { raw: string };

export function literal(text: string): Text {
  return { type: 'text', text };
}

/** Joins neighbouring text, so that a renderer sees each word whole. */
export function merged(tokens: Inline[]): Inline[] {
  const all: Inline[] = [];
  for (const token of tokens) {
    const last = all.at(-1);
    if (token.type !== 'text') all.push(token);
    else if (last?.type === 'text') last.text += token.text;
    else if (token.text) all.push(literal(token.text));
  }
  return all;
}

/** Whether a list that draws its own bullets, or counts from 1, would show what was written. */
export function isRegular({ items }: List): boolean {
  return items.every(({ bullet }) => bullet === '•') || items.every(({ bullet }, index) => bullet === `${index + 1}.`);
}
