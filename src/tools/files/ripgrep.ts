import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { clipped } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';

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
  '--null',
  '--max-columns=300',
  '--max-columns-preview',
];

export interface Hit {
  path: string;
  line: number;
  /** The line, or the start of a long one. */
  text: string;
}

/** The lines that match, as they are found. ripgrep is ended when the caller has had enough or `signal` aborts. */
export async function* ripgrep(
  options: string[],
  query: string,
  root: string,
  signal: AbortSignal,
): AsyncGenerator<Hit> {
  const { rgPath } = await import('@vscode/ripgrep');
  const child = spawn(rgPath, [...FLAGS, ...options, `--regexp=${query}`, '--', root], {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {},
    signal,
  });
  const closed = once(child, 'close');
  closed.catch(() => {});
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (piece: string) => {
    complaint = clipped(complaint + piece, 500);
  });
  try {
    let rest = '';
    for await (const piece of child.stdout.setEncoding('utf8')) {
      const records = `${rest}${piece}`.split('\n');
      rest = records.pop() ?? '';
      for (const record of records) {
        const [, path, line, text = ''] = /^([^\0]+)\0(\d+):(.*)$/s.exec(record) ?? [];
        if (path) yield { path, line: Number(line), text: text.trimEnd() };
      }
    }
    await closed;
    // A file that could not be opened also gives 2, but silently.
    if (child.exitCode === 2 && complaint) {
      throw new Problem(t(`The query cannot be used: ${complaint.trim()}`, `搜索内容有误：${complaint.trim()}`));
    }
  } finally {
    child.kill();
  }
}
