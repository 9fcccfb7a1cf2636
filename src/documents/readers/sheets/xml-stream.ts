// Reads XML as it is unpacked. A tree of a large sheet would take gigabytes.
import { Parser } from 'htmlparser2';
import type { ZipArchive } from '../../zip-archive.ts';

export type Attributes = Record<string, string | undefined>;

/** Elements are named without their prefix, which each program chooses for itself. */
export interface XmlHandlers {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  /** `text` is what came since the last tag: all of a leaf's text. */
  close?(name: string, text: string): void;
}

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** An attribute that has a prefix, by the rest of its name. */
export function prefixed(attributes: Attributes, name: string): string | undefined {
  for (const key in attributes) if (key.endsWith(`:${name}`)) return attributes[key];
  return undefined;
}

export const isTrue = (value: string | undefined): boolean => value === '1' || value === 'true';

/** Returns false if the archive has no such entry. */
export async function streamXml(zip: ZipArchive, path: string | undefined, handlers: XmlHandlers): Promise<boolean> {
  const entry = path && zip.find(path);
  if (!entry) return false;
  let text = '';
  let [depth, isClosed] = [0, false];
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        text = '';
        depth++;
        handlers.open?.(localName(name), attributes);
      },
      ontext(piece) {
        text += piece;
        handlers.text?.(piece);
      },
      onclosetag(name) {
        isClosed = --depth === 0;
        handlers.close?.(localName(name), text);
        text = '';
      },
    },
    { xmlMode: true },
  );
  for await (const piece of (await zip.stream(entry)).setEncoding('utf8')) parser.write(piece);
  // The parser would close what is open, and the rows that are missing would go unnoticed.
  if (!isClosed) throw new Error('its XML is broken or cut off');
  return true;
}
