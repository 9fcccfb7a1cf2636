// A light XML tree. Names have no prefixes, because each writer may choose its own.
import { Parser } from 'htmlparser2';
import { localName } from '../sheets/xml-stream.ts';

export type XmlNode = XmlElement | string;

export class XmlElement {
  readonly nodes: XmlNode[] = [];

  constructor(
    readonly name: string,
    readonly attributes: Record<string, string | undefined> = {},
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

/** The root element. No DTD is read, so no entity can expand or name a file. */
export function parseXml(text: string): XmlElement {
  const open = [new XmlElement('')];
  const parser = new Parser(
    {
      onopentag(name, raw) {
        const attributes: Record<string, string> = {};
        // Of `id` and `r:id`, the second wins.
        for (const [key, value] of Object.entries(raw))
          if (!key.startsWith('xmlns') && (key.includes(':') || !(key in attributes)))
            attributes[localName(key)] = value;
        const element = new XmlElement(localName(name), attributes);
        open.at(-1)?.nodes.push(element);
        open.push(element);
      },
      ontext: (piece) => open.at(-1)?.nodes.push(piece),
      onclosetag: () => open.pop(),
    },
    { xmlMode: true },
  );
  parser.write(text);
  const root = open[0]?.children()[0];
  if (!root || open.length > 1) throw new Error('its XML is broken or cut off');
  return root;
}
