// Between the gateway and the readers' process: a job as the argument, the file on standard input, and on standard
// output one line of JSON followed by the bytes.
import type { Text } from '../i18n/text.ts';
import type { Reading } from './contract.ts';
import type { DocumentFormat } from './formats.ts';

export interface Job {
  name: string;
  format: DocumentFormat;
  /** The parts to extract. Without this, the document is read. */
  extract?: string[];
}

/** `lengths` cuts up the bytes that follow: the text in UTF-8, or each extracted part. */
export type Header = { problem: Text } | (Omit<Reading, 'text'> & { lengths: number[] });
