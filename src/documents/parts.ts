// Finds a part by its name: a sheet, a page, or a file inside, also inside another, as in `a.zip/b.xlsx/Costs`.
import { basename } from 'node:path';
import { clipped } from '../i18n/format.ts';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import type { Part } from './contract.ts';
import { documentFormat } from './formats.ts';
import { extractParts, readDocument } from './index.ts';
import type { Content } from './run-job.ts';

const MAX_NAMES_LENGTH = 1000;

export interface FileContent {
  /** A path. For a file inside another, its name is added to that file's path. */
  name: string;
  /** Enough of the start to tell its format and encoding. */
  start: Buffer;
  size: number;
  content: Content;
  /** Set if only these lines of its text were chosen. */
  lines?: Part['lines'];
}

const folded = (name: string): string => name.normalize().trim().toLowerCase();

function partNamed(parts: Part[], wanted: string): { part: Part; rest?: string } | undefined {
  const alike = parts.filter(({ name }) => [name, basename(name)].map(folded).includes(folded(wanted)));
  const part = parts.find(({ name }) => name === wanted) ?? (alike.length === 1 ? alike[0] : undefined);
  if (part) return { part };
  const outer = parts.find(({ name, lines }) => !lines && wanted.startsWith(`${name}/`));
  return outer && { part: outer, rest: wanted.slice(outer.name.length + 1) };
}

function noSuchPart(name: string, wanted: string, parts: Part[]): Problem {
  const names = clipped(parts.map((part) => `"${part.name}"`).join(', '), MAX_NAMES_LENGTH);
  return new Problem(
    names
      ? t(`${name} has no part "${wanted}". It has ${names}`, `${name} 中没有“${wanted}”。其中有：${names}`)
      : t(`${name} has no parts. Leave \`part\` out.`, `${name} 没有可选的部分，请去掉 \`part\`。`),
  );
}

export async function openPart(file: FileContent, wanted: string, signal: AbortSignal): Promise<FileContent> {
  const format = documentFormat(file.name, file.start);
  if (!format) throw noSuchPart(file.name, wanted, []);
  const source = { name: file.name, format, content: file.content };
  const { parts } = await readDocument(source, signal);
  const found = partNamed(parts, wanted);
  if (!found) throw noSuchPart(file.name, wanted, parts);
  const { part, rest } = found;
  if (part.lines) return { ...file, lines: part.lines };
  const [bytes = Buffer.alloc(0)] = await extractParts(source, [part.name], signal);
  const inner = { name: `${file.name}/${part.name}`, start: bytes, size: bytes.length, content: bytes };
  return rest ? openPart(inner, rest, signal) : inner;
}
