// The records of an xls workbook, as [MS-XLS] describes them.

export const RECORD = {
  BOF: 0x809,
  EOF: 0xa,
  CONTINUE: 0x3c,
  PASSWORD: 0x2f,
  CODE_PAGE: 0x42,
  DATE_1904: 0x22,
  FONT: 0x31,
  FORMAT: 0x41e,
  STYLE: 0xe0,
  SHEET: 0x85,
  STRINGS: 0xfc,
  SHARED_STRING: 0xfd,
  LABEL: 0x204,
  RICH_LABEL: 0xd6,
  NUMBER: 0x203,
  PACKED_NUMBER: 0x27e,
  PACKED_NUMBERS: 0xbd,
  FLAG: 0x205,
  FORMULA: 0x6,
  FORMULA_TEXT: 0x207,
  ROW: 0x208,
  COLUMNS: 0x7d,
  MERGED: 0xe5,
  LINK: 0x1b8,
  OBJECT: 0x5d,
  OBJECT_TEXT: 0x1b6,
  NOTE: 0x1c,
} as const;

/** One record, read from its start. Data past 8 KB goes on in further blocks. */
export class BiffRecord {
  #block = 0;
  #at = 0;

  constructor(
    readonly type: number,
    readonly blocks: Buffer[],
  ) {}

  get data(): Buffer {
    return this.blocks[this.#block] ?? Buffer.alloc(0);
  }

  get isAtEnd(): boolean {
    return this.#block >= this.blocks.length - 1 && this.#at >= this.data.length;
  }

  /** The two bytes at this place in the current block. */
  u16(at: number): number {
    return this.data.readUInt16LE(at);
  }

  skip(length: number): this {
    this.#at += length;
    while (this.#at > this.data.length && this.#block < this.blocks.length) {
      this.#at -= this.data.length;
      this.#block++;
    }
    return this;
  }

  toNextBlock(): this {
    [this.#block, this.#at] = [this.#block + 1, 0];
    return this;
  }

  number(length: 1 | 2 | 4): number {
    if (this.#at >= this.data.length) this.toNextBlock();
    this.#at += length;
    return this.data.readUIntLE(this.#at - length, length);
  }

  bytes(length: number): Buffer {
    this.#at += length;
    return this.data.subarray(this.#at - length, this.#at);
  }

  /** A string of Excel 97 or later. In each block that it crosses, it says again whether it has one byte a character or two. */
  unicode(length: number, styled?: (run: string, font: number) => string): string {
    let flags = this.number(1);
    const runs = flags & 8 ? this.number(2) : 0;
    const phonetic = flags & 4 ? this.number(4) : 0;
    let text = '';
    for (;;) {
      const isWide = (flags & 1) === 1;
      text += this.bytes((length - text.length) * (isWide ? 2 : 1)).toString(isWide ? 'utf16le' : 'latin1');
      if (text.length >= length) break;
      flags = this.toNextBlock().number(1);
    }
    const fonts = Array.from({ length: runs }, () => ({ from: this.number(2), font: this.number(2) }));
    this.skip(phonetic);
    if (!styled || !fonts[0]) return text;
    const pieces = fonts.map(({ from, font }, at) => styled(text.slice(from, fonts[at + 1]?.from), font));
    return text.slice(0, fonts[0].from) + pieces.join('');
  }
}

export function* recordsOf(stream: Buffer, start = 0): Generator<BiffRecord> {
  for (let at = start; at + 4 <= stream.length; ) {
    const record = new BiffRecord(stream.readUInt16LE(at), []);
    do {
      const end = at + 4 + stream.readUInt16LE(at + 2);
      record.blocks.push(stream.subarray(at + 4, end));
      at = end;
    } while (at + 4 <= stream.length && stream.readUInt16LE(at) === RECORD.CONTINUE);
    yield record;
  }
}

/** A number packed into four bytes: an integer or the top of a double, perhaps times 100. */
export function unpackedNumber(packed: number): number {
  const double = Buffer.alloc(8);
  double.writeInt32LE(packed & ~3, 4);
  return (packed & 2 ? packed >> 2 : double.readDoubleLE()) / (packed & 1 ? 100 : 1);
}

/** The target of a hyperlink record: an address or a file, a place in it, or both. */
export function linkTarget(record: BiffRecord): string {
  const wide = (bytes: number): string => record.bytes(bytes).toString('utf16le').split('\0')[0] ?? '';
  const counted = (): string => wide(record.number(4) * 2);
  const flags = record.skip(28).number(4);
  // Its label and its frame come first.
  for (const flag of [0x10, 0x80]) if (flags & flag) counted();
  let target = '';
  if (flags & 0x100) target = counted();
  else if (flags & 1 && record.bytes(16)[0] === 0xe0) target = wide(record.number(4));
  else if (flags & 1) {
    const up = '../'.repeat(record.number(2));
    const short = record.bytes(record.number(4)).toString('latin1').replace(/\0+$/, '');
    const longBytes = record.skip(24).number(4) && record.number(4);
    if (longBytes) record.skip(2);
    target = up + (wide(longBytes) || short);
  }
  return flags & 8 ? `${target}#${counted()}` : target;
}
