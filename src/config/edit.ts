// Changes one setting in the file's text and leaves every other character alone. `modify` from jsonc-parser
// finds the place, but by itself it hands a comment to the next entry and drops comments when it removes one.
import { applyEdits, type Edit, getNodeValue, modify, type Node } from 'jsonc-parser';
import { ConfigDocument } from './document.ts';
import { isSection } from './fields.ts';
import type { Path } from './shape.ts';

const TRIVIA = /^(?:[\s\u200b]|\/\/.*|\/\*[\s\S]*?\*\/)*/;
const REST_OF_LINE = /^(?:[ \t,]|\/\*(?:(?!\*\/).)*\*\/)*(?:\/\/.*)?(?=[\r\n])/;

function endOf(node: Node): number {
  return node.offset + node.length;
}

function insertAt(offset: number, content: string): Edit {
  return { offset, length: 0, content };
}

function commaAfter(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined;
  const offset = endOf(node) + (TRIVIA.exec(text.slice(endOf(node)))?.[0].length ?? 0);
  return text[offset] === ',' ? offset : undefined;
}

/** The line end and indent of the line that `offset` is on. */
function newLineAt(text: string, offset: number): string {
  const line =
    text
      .slice(0, offset)
      .split(/[\r\n]/)
      .at(-1) ?? '';
  return (/\r\n?|\n/.exec(text)?.[0] ?? '\n') + (/^[ \t]*/.exec(line)?.[0] ?? '');
}

function indentOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function printed(text: string, value: unknown, newLine: string): string {
  return JSON.stringify(value, null, indentOf(text)).replaceAll('\n', newLine);
}

/** Adds an entry after `last`, and after that one's comment. */
function addition(text: string, last: Node, label: string, value: unknown): Edit[] {
  const rest = REST_OF_LINE.exec(text.slice(endOf(last)))?.[0];
  const comma = commaAfter(text, last);
  if (rest === undefined || (comma ?? 0) >= endOf(last) + rest.length) {
    return [insertAt(endOf(last), `, ${label}${JSON.stringify(value)}`)];
  }
  const newLine = newLineAt(text, last.offset);
  const entry = newLine + label + printed(text, value, newLine);
  const content = comma === undefined ? `,${rest}${entry}` : `${rest}${entry},`;
  return [{ offset: endOf(last), length: rest.length, content }];
}

/** Adds an entry to a list that has some, before the first and any comment above that. */
function additionAtStart(text: string, list: Node, first: Node, value: unknown): Edit[] {
  const rest = REST_OF_LINE.exec(text.slice(list.offset + 1))?.[0];
  if (rest === undefined) return [insertAt(first.offset, `${JSON.stringify(value)}, `)];
  const newLine = newLineAt(text, first.offset);
  return [insertAt(list.offset + 1 + rest.length, `${newLine}${printed(text, value, newLine)},`)];
}

function removal(text: string, node: Node): Edit[] {
  const entry = node.parent?.type === 'property' ? node.parent : node;
  const siblings = entry.parent?.children ?? [];
  const comma = commaAfter(text, entry) ?? commaAfter(text, siblings[siblings.indexOf(entry) - 1]);
  // The line goes too, unless something else is on it that would then join a comment above.
  const isAlone = /^[ \t,]*[\r\n]/.test(text.slice(endOf(entry)));
  const before = (isAlone ? /(\r\n?|\n)?[ \t]*$/ : /(?<=,)[ \t]*$/).exec(text.slice(0, entry.offset))?.[0].length ?? 0;
  const edits = [{ offset: entry.offset - before, length: entry.length + before, content: '' }];
  return comma === undefined ? edits : [...edits, { offset: comma, length: 1, content: '' }];
}

function editsFor(document: ConfigDocument, path: Path, value: unknown): Edit[] {
  const { text } = document;
  const node = document.nodeAt(path);
  if (value === undefined) return node ? removal(text, node) : [];
  if (node) {
    return [{ offset: node.offset, length: node.length, content: printed(text, value, newLineAt(text, node.offset)) }];
  }
  const [section, key] = [path.slice(0, -1), path.at(-1)];
  const isKey = typeof key === 'string';
  const parent = document.nodeAt(section);
  if (parent?.type !== (isKey ? 'object' : 'array'))
    return editsFor(document, section, isKey ? { [key]: value } : [value]);
  const last = parent.children?.at(-1);
  if (last) return addition(text, last, isKey ? `${JSON.stringify(key)}: ` : '', value);
  const indent = indentOf(text);
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return modify(text, [...path], value, { formattingOptions });
}

function withInserted(text: string, path: Path, at: number, value: unknown): string {
  const list = new ConfigDocument(text).nodeAt(path);
  const [previous, next] = [list?.children?.[at - 1], list?.children?.[at]];
  if (!list || !next) return withSetting(text, [...path, at], value);
  return applyEdits(text, previous ? addition(text, previous, '', value) : additionAtStart(text, list, next, value));
}

/** The entries that stay are not written again, so each keeps its own comment. */
function withList(text: string, path: Path, list: Node, entries: unknown[]): string {
  const old = (list.children ?? []).map((node) => JSON.stringify(getNodeValue(node)));
  const wanted = entries.map((entry) => JSON.stringify(entry));
  let result = text;
  const removeAt = (at: number): void => {
    old.shift();
    result = withSetting(result, [...path, at], undefined);
  };
  for (const [at, json] of wanted.entries()) {
    const isNextUnwanted = (): boolean => old[0] !== undefined && !wanted.includes(old[0], at);
    while (old.includes(json) && isNextUnwanted()) removeAt(at);
    if (old[0] === json) old.shift();
    else if (isNextUnwanted()) {
      old.shift();
      result = withSetting(result, [...path, at], entries[at]);
    } else result = withInserted(result, path, at, entries[at]);
  }
  while (old.length > 0) removeAt(wanted.length);
  return result;
}

/** The text with `value` at `path`, or without that setting if `value` is undefined. */
export function withSetting(text: string, path: Path, value: unknown): string {
  const document = new ConfigDocument(text);
  if (!document.root) {
    const newLine = newLineAt(text, 0).replace(/[ \t]/g, '');
    return withSetting(`${text.trim() && text.trimEnd() + newLine}{}${newLine}`, path, value);
  }
  const node = document.nodeAt(path);
  if (node?.type === 'array' && Array.isArray(value)) return withList(text, path, node, value);
  if (node?.type !== 'object' || !isSection(value)) return applyEdits(text, editsFor(document, path, value));
  // Key by key, so that the comments inside a section outlive it being written whole.
  const present = (node.children ?? []).map((property): string => property.children?.[0]?.value);
  const keys = new Set([...present, ...Object.keys(value)]);
  return [...keys].reduce((result, key) => withSetting(result, [...path, key], value[key]), text);
}

/** The text with `value` added to the list at `path`. */
export function withEntry(text: string, path: Path, value: unknown): string {
  const node = new ConfigDocument(text).nodeAt(path);
  if (node?.type === 'array') return withSetting(text, [...path, node.children?.length ?? 0], value);
  if (!node?.value) return withSetting(text, path, [value]);
  // One entry by itself stands for a list of one.
  return withEntry(applyEdits(text, [insertAt(node.offset, '['), insertAt(endOf(node), ']')]), path, value);
}
