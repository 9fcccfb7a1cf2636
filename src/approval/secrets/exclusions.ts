// Builds bash functions that wrap a line's searches, and add flags that make them skip some files. Pure.
import { basename, relative } from 'node:path';
import { commandLine } from '../../system/command-line.ts';
import type { GitRead } from '../shell/analysis.ts';
import { SKIP_FLAGS } from '../shell/programs/search.ts';

/** The flags go after the search's own, since the last flag that matches a file wins. They take names, not paths. */
export function searchExclusions(files: string[], folders: string[]): string {
  const globs = (paths: string[]): string[] =>
    [...new Set(paths.map((path) => basename(path)))].map((name) =>
      name.replace(/[^\w.\-\u0080-\uffff]/g, '\\$&').replaceAll('\uFFFD', '*'),
    );
  const findEnd = 'local n=1; while [ $n -le $# ] && [ "${!n}" != -- ]; do n=$((n+1)); done';
  const functions = Object.entries(SKIP_FLAGS).map(([program, { file, folder }]) => {
    const flags = [...globs(files).map((glob) => file + glob), ...globs(folders).map((glob) => folder + glob)];
    return `${program}() { ${findEnd}; command ${program} "\${@:1:n-1}" ${commandLine(flags)} "\${@:n}"; }; `;
  });
  return files.length + folders.length > 0 ? functions.join('') : '';
}

export function canSkip({ words, args, operands }: GitRead): boolean {
  return (
    words[0] === 'grep' &&
    !!args &&
    !args.includes('--literal-pathspecs') &&
    !operands.some((word) => word.includes(':'))
  );
}

/** Each `git grep` is recognised by its arguments. Other git commands run unchanged. */
export function gitGrepExclusions(searches: { gitRead: GitRead; files: string[] }[]): string {
  if (searches.length === 0) return '';
  const excluded = searches.map(({ gitRead, files }) => {
    const paths = files.map((path) => `:(exclude,top,literal)${relative(gitRead.root, path)}`);
    return `[ "$*" = ${commandLine([gitRead.args?.join(' ') ?? ''])} ] && skip+=(${commandLine(paths)}); `;
  });
  return `git() { local skip=(); ${excluded.join('')}command git "$@" "\${skip[@]}"; }; `;
}
