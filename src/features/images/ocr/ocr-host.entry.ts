// The OCR process. It takes one job on standard input, and prints the outcome or the error as its last line.
import { json } from 'node:stream/consumers';
import sharp from 'sharp';
import { messageOf } from '../../../i18n/problem.ts';
import type { Job } from '../by-ocr.ts';
import type { Outcome } from '../contract.ts';
import { defectsIn } from './defects.ts';
import { readPage, startEngine } from './engine.ts';
import { greyOf, toDarkOnLight } from './pixels.ts';
import { tablesIn } from './table.ts';

async function work({ home, task, png, lines }: Job): Promise<Partial<Outcome>> {
  const grey = toDarkOnLight(await greyOf(sharp(Buffer.from(png, 'base64'))));
  const reader = lines ?? (await startEngine(home));
  if (task.do === 'table') return { table: await tablesIn(grey, reader) };
  if (task.do === 'check') return { findings: await defectsIn(grey, task.expected, reader) };
  return { lines: Array.isArray(reader) ? reader : await readPage(reader, grey) };
}

function end(status: number, line: string): void {
  process.stdout.write(`\n${line.replaceAll('\n', ' ')}\n`, () => process.exit(status));
}

// Tesseract throws from its event handlers too.
process.on('uncaughtException', (error) => end(1, messageOf(error)));
end(0, JSON.stringify(await work((await json(process.stdin)) as Job)));
