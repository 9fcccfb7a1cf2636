// What a reader is given and gives back. The rule: the model gets what a person sees in the file, or is told what is missing.
// Readers run only in the process of document-host.entry.ts, so they may block, and import their libraries at the top.

import type { Text } from '../i18n/text.ts';

export interface DocumentFile {
  /** A path, an address, or the name of a member. */
  name: string;
  data: Buffer;
}

/** Something that `read_file` can choose by name. */
export interface Part {
  name: string;
  /** Its first and last line in the text, as for a sheet. Without this it is a file inside, which `extract` gives. */
  lines?: [number, number];
}

export interface Reading {
  /** The whole document, with LF line ends. Mark in brackets, in its place, what is not plain text: `[Picture: a receipt]`. */
  text: string;
  parts?: Part[];
  /** Parts that are pictures, and are shown unasked with this line of the text, such as a scanned page. */
  pictures?: { line: number; part: string }[];
  /** Whole sentences about the document, such as what is missing from the text. The first page ends with them. */
  notes?: string[];
  /** For a person whose search will use only the text: what is in the parts alone, such as "scanned pages (3)". */
  unread?: Text[];
}

/**
 * A module in `readers/`. A `Problem` that it throws continues a sentence that starts with the file's name, such as
 * "has a password." Any other error is reported as a damaged file.
 */
export interface Reader {
  read(file: DocumentFile): Promise<Reading>;
  /** The bytes of one of the `parts`. They are then read like any other file. */
  extract?(file: DocumentFile, part: string): Promise<Buffer>;
}
