// A light XML tree. Names have no prefixes, because each writer may choose its own.
import { Parser } from 'htmlparser2';
import { localName } from '../sheets/xml-stream.ts';

export type XmlNode = XmlElement | string;

const MAX_SHARED_TAGS = 50_000;

export class XmlElement {
  constructor(
    readonly name: string,
    readonly attributes: Record<string, string | undefined> = {},
    readonly nodes: XmlNode[] = [],
  ) {}

  /** The child elements, or those with one of `names`. */
  children(...names: string[]): XmlElement[] {
    return this.nodes.filter(
      (node): node is XmlElement => typeof node !== 'string' && (names.length === 0 || names.includes(node.name)),
    );
  }

  /** The element at a path of names. */
  child(...[name, ...rest]: string[]): XmlElement | undefined {
    if (name === undefined) return this;
    return this.nodes
      .find((node): node is XmlElement => typeof node !== 'string' && node.name === name)
      ?.child(...rest);
  }

  /** The `val` attribute at a path, which is how Office stores most settings. */
  value(...path: string[]): string | undefined {
    return this.child(...path)?.attributes.val;
  }

  /** The outermost elements of that name at any depth. */
  all(name: string): XmlElement[] {
    return this.children().flatMap((child) => (child.name === name ? child : child.all(name)));
  }

  get text(): string {
    return this.nodes.map((node) => (typeof node === 'string' ? node : node.text)).join('');
  }
}

/** Of `id` and `r:id`, the second wins. */
function localAttributes(raw: Record<string, string>): Record<string, string> {
  const attributes: Record<string, string> = {};
  for (const [key, value] of Object.entries(raw))
    if (!key.startsWith('xmlns') && (key.includes(':') || !(key in attributes))) attributes[localName(key)] = value;
  return attributes;
}

/** The root element. No DTD is read, so no entity can expand or name a file. */
export function parseXml(text: string): XmlElement {
  // A long document has millions of elements. Equal tags share their data, and each list of children has no spare room.
  const tags = new Map<string, XmlElement>();
  const nodes: XmlNode[] = [];
  const open: { tag: XmlElement; start: number }[] = [];
  const parser: Parser = new Parser(
    {
      onopentag(name, raw) {
        const source = text.slice(parser.startIndex, parser.endIndex);
        const tag = tags.get(source) ?? new XmlElement(localName(name), localAttributes(raw));
        if (tags.size < MAX_SHARED_TAGS) tags.set(source, tag);
        open.push({ tag, start: nodes.length });
      },
      ontext: (piece) => nodes.push(piece),
      onclosetag() {
        const { tag, start = 0 } = open.pop() ?? {};
        if (tag) nodes.push(start < nodes.length ? new XmlElement(tag.name, tag.attributes, nodes.splice(start)) : tag);
      },
    },
    { xmlMode: true },
  );
  parser.write(text);
  const root = nodes.find((node) => node instanceof XmlElement);
  if (!root || open.length > 0) throw new Error('its XML is broken or cut off');
  return root;
}
