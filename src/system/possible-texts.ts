const UTF8 = new TextDecoder();
const UTF16 = [new TextDecoder('utf-16le'), new TextDecoder('utf-16be')];

/**
 * The bytes decoded as UTF-8 and, if they hold a NUL, also as UTF-16 in both byte orders. Use it to search bytes where a
 * wrong guess of the encoding would miss something: a file may have no BOM, or mix encodings. It is synchronous, so limit
 * the size of `bytes`.
 */
export function possibleTexts(bytes: Buffer): string[] {
  return [UTF8, ...(bytes.includes(0) ? UTF16 : [])].map((decoder) => decoder.decode(bytes));
}
