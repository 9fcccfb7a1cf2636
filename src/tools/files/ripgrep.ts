import { clipped } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { ProgramFailed, streamed } from '../../system/process-stream.ts';

export const MAX_LINE_LENGTH = 100_000;

const FLAGS = [
  '--no-config',
  '--no-ignore-global',
  '--no-messages',
  '--no-ignore-messages',
  '--no-mmap',
  '--hidden',
  '--glob=!.git',
  '--smart-case',
  '--crlf',
  '--with-filename',
  '--line-number',
  '--column',
  '--null',
  `--max-columns=${MAX_LINE_LENGTH}`,
  '--max-columns-preview',
];

export interface Hit {
  path: string;
  line: number;
  /** The line, up to `MAX_LINE_LENGTH` characters. */
  text: string;
  /** Where the match begins in the line, as UTF-8. */
  byte: number;
}

/** A file or folder, or a text that stands for the file at `path`. */
export interface SearchTarget {
  path: string;
  text?: string;
}

/** The lines that match, as they are found. ripgrep is ended when the caller stops iterating or `signal` aborts. */
export async function* ripgrep(
  options: string[],
  query: string,
  { path: root, text: input }: SearchTarget,
  signal: AbortSignal,
): AsyncGenerator<Hit> {
  const { rgPath } = await import('@vscode/ripgrep');
  const argv = [rgPath, ...FLAGS, ...options, `--regexp=${query}`, '--', input === undefined ? root : '-'];
  try {
    let rest = '';
    for await (const piece of streamed(argv, { cwd: '/', input, signal })) {
      const records = `${rest}${piece}`.split('\n');
      rest = records.pop() ?? '';
      for (const record of records) {
        // An inverted match has no column.
        const [, path, line, column = 1, text = ''] = /^([^\0]+)\0(\d+):(?:(\d+):)?(.*)$/s.exec(record) ?? [];
        if (path)
          yield {
            path: input === undefined ? path : root,
            line: Number(line),
            text: text.trimEnd(),
            byte: Number(column) - 1,
          };
      }
    }
  } catch (error) {
    if (!(error instanceof ProgramFailed)) throw error;
    // No match gives 1. A file that could not be opened also gives 2, but silently.
    if (error.status === 1 || (error.status === 2 && !error.message)) return;
    if (error.status !== 2) throw new Error(`ripgrep did not finish. ${error.message}`);
    const reason = clipped(error.message, 500);
    throw new Problem(t(`The query cannot be used: ${reason}`, `搜索内容有误：${reason}`));
  }
}
