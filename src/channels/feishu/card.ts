// Every text goes as a card, the one kind of message that has both Markdown and buttons and can be replaced at will.
import { clipped } from '../../i18n/format.ts';
import type { Address, Button, TextPart } from '../contract.ts';
import { parseMarkdown } from '../markdown/parse.ts';
import { blocksAsText, leavesOf, toPlainText } from '../markdown/plain.ts';
import type { Block } from '../markdown/tokens.ts';
import { isInertCode, toMarkdown } from './render.ts';

/** A request may have 30 KB and 200 components. The rest of each is for the frame and the buttons. */
export const MAX_BYTES = 22_000;
const MAX_COMPONENTS = 140;
const MAX_TABLES = 3;
const SUMMARY_LENGTH = 80;
const BUTTON_TYPES = { success: 'primary', danger: 'danger' } as const;

/** The id of a private chat's address is the person's open id. */
export function isPrivate({ chat }: Address): boolean {
  return chat.startsWith('ou_');
}

function plainText(content: string): object {
  return { tag: 'plain_text', content };
}

function plainBlock(content: string): object {
  return { tag: 'div', text: plainText(content) };
}

/** Nothing in it is read as markup, a long line wraps, and the shade shows where it ends. */
function shadedBlock(content: string): object {
  const column = { tag: 'column', width: 'weighted', weight: 1, padding: '8px', elements: [plainBlock(content)] };
  return { tag: 'column_set', background_style: 'grey', columns: [column] };
}

/** With `toCheck`, someone is about to approve what the code says, so none of it may scroll out of sight. */
function elementsOf(tokens: Block[], toCheck: boolean): object[] {
  const elements: object[] = [];
  let prose: Block[] = [];
  const endProse = (): void => {
    const content = toMarkdown(prose);
    if (content) elements.push({ tag: 'markdown', content });
    prose = [];
  };
  for (const token of tokens) {
    if (leavesOf(token).some((each) => each.type === 'code' && (toCheck || !isInertCode(each.text)))) {
      endProse();
      elements.push(token.type === 'code' ? shadedBlock(token.text) : plainBlock(blocksAsText([token])));
    } else prose.push(token);
  }
  endProse();
  return elements;
}

/** A press names neither its thread nor the kind of its chat, so the button carries both. */
function buttonRow(buttons: Button[], address: Address): object {
  const columns = buttons.map(({ label, command, style }) => {
    const behaviors = [{ type: 'callback', value: { command, direct: isPrivate(address), thread: address.thread } }];
    const button = { tag: 'button', type: style ? BUTTON_TYPES[style] : 'default', text: plainText(label), behaviors };
    return { tag: 'column', width: 'auto', elements: [button] };
  });
  return { tag: 'column_set', flex_mode: 'flow', columns };
}

/** What the chat list and a phone's notification show. */
export function summaryOf(markdown: string): object {
  return { content: clipped(toPlainText(markdown).replace(/\s+/g, ' ').replaceAll('<', '＜'), SUMMARY_LENGTH) };
}

/** The text as the content of one `markdown` element, unless it has code that such an element could read as markup. */
export function asOneElement(markdown: string): string | undefined {
  const tokens = parseMarkdown(markdown);
  const isInert = tokens.flatMap(leavesOf).every((each) => each.type !== 'code' || isInertCode(each.text));
  return isInert ? toMarkdown(tokens) : undefined;
}

export function cardOf({ markdown, buttons = [], unformatted }: TextPart, address: Address): object {
  const body = unformatted
    ? [plainBlock(toPlainText(markdown))]
    : elementsOf(parseMarkdown(markdown), buttons.length > 0);
  const summary = summaryOf(markdown);
  return {
    schema: '2.0',
    config: { update_multi: true, enable_forward: buttons.length === 0, summary },
    body: { elements: [...body, ...buttons.map((row) => buttonRow(row, address))] },
  };
}

/** The bytes of its largest rendering, or more if its tables or components take a greater share of their own limits. */
export function measure(markdown: string): number {
  const tokens = parseMarkdown(markdown);
  const tables = tokens.flatMap(leavesOf).filter(({ type }) => type === 'table').length;
  const renderings = [elementsOf(tokens, false), elementsOf(tokens, true), [plainBlock(toPlainText(markdown))]];
  const sizes = renderings.flatMap((elements) => {
    const json = JSON.stringify(elements);
    // A card is JSON inside a JSON string.
    return [Buffer.byteLength(JSON.stringify(json)), ((json.split('{"tag":').length - 1) / MAX_COMPONENTS) * MAX_BYTES];
  });
  return Math.ceil(Math.max(...sizes, (tables / MAX_TABLES) * MAX_BYTES));
}
