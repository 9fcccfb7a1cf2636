// A read-only command that reads a whole folder or repository could show a secret file that its line does not name.
// Just before it runs, searches are made to skip those files. Any other command that would show one is judged again.
import { basename, dirname, relative } from 'node:path';
import { clipped } from '../../i18n/format.ts';
import { isWithin } from '../../system/paths.ts';
import type { CallContext, Effect, Screening } from '../../tools/contract.ts';
import type { GitRead, ShellAnalysis } from '../shell/analysis.ts';
import { canSkip, gitGrepExclusions, searchExclusions } from './exclusions.ts';
import { filesShownBy } from './git-output.ts';
import type { ScanResult } from './scan.ts';
import type { SecretFiles } from './secret-files.ts';

const MAX_LIST_LENGTH = 250;

interface ScreeningContext {
  secrets: SecretFiles;
  env: NodeJS.ProcessEnv;
  context: Pick<CallContext, 'found' | 'scope' | 'cwd'>;
  signal: AbortSignal;
}

export async function screenCommand(line: ShellAnalysis, screening: ScreeningContext): Promise<Screening> {
  const { secrets, env, context, signal } = screening;
  // A file that the line names has been judged already.
  const named = line.reads.filter(({ namesOnly }) => !namesOnly).map(({ path }) => path);
  const unnamed = (paths: string[]): string[] => [...new Set(paths)].filter((path) => !named.includes(path));
  const foldersOf = (kind: 'search' | 'tree'): string[] =>
    line.indirectReads.flatMap((read) => (read.kind === kind ? read.path : []));
  const isInScope = (path: string): boolean => context.scope.some((folder) => isWithin(path, folder.path));
  const secret = (path: string): Effect => ({ kind: 'secret', path });

  const effects = unnamed((await secrets.findAll(foldersOf('tree'), signal)).files).map(secret);
  const inGit: { gitRead: GitRead; files: string[] }[] = [];
  const afterChanges = line.commands.some(({ readOnly }) => !readOnly);
  for (const gitRead of line.indirectReads.filter((read) => read.kind === 'git')) {
    const shown = await filesShownBy(gitRead, { folder: gitRead.folder, env, signal }, afterChanges);
    const files = unnamed(shown.secrets ?? []);
    if (!shown.secrets) effects.push({ kind: 'secret', path: gitRead.root, maybe: true });
    else if (!canSkip(gitRead)) effects.push(...files.map(secret));
    else if (files.length > 0) inGit.push({ gitRead, files });
    // From one package of a repository, git can show the files of another.
    if (!shown.paths.every(isInScope)) effects.push({ kind: 'read', path: gitRead.root, recursive: true });
  }
  const cleared = new Set(context.found.map((effect) => JSON.stringify(effect)));
  const needs = effects.filter((effect) => !cleared.has(JSON.stringify(effect)));

  const searched = foldersOf('search');
  const found = await secrets.findAll(searched, signal);
  const { files, folders, sameNamed } = toSkip(found, searched, named, secrets);
  const list = (paths: string[]): string =>
    clipped(paths.map((path) => relative(context.cwd, path)).join(', '), MAX_LIST_LENGTH);
  const skipped = [...files, ...folders, ...inGit.flatMap((each) => each.files)];
  const notes = [
    skipped.length > 0 && `Secret files were not searched: ${list(skipped)}. Naming one asks the person.`,
    sameNamed.length > 0 &&
      `These have the same names and may have been skipped too, so search them by themselves: ${list(sameNamed)}.`,
  ];
  return {
    needs,
    skipped,
    prelude: searchExclusions(files, folders) + gitGrepExclusions(inGit),
    note: notes.filter(Boolean).join(' '),
  };
}

/** A search skips files by name, so it also skips `sameNamed`: ordinary files with the name of a secret file. */
function toSkip(
  found: ScanResult,
  searched: string[],
  named: string[],
  secrets: SecretFiles,
): Record<'files' | 'folders' | 'sameNamed', string[]> {
  const nameOf = (path: string): string => basename(path).toLowerCase();
  // A secret file that the line names was approved on its card, so its name must not be skipped.
  const approved = named.filter((path) => secrets.has(path)).map(nameOf);
  const all = [...new Set(found.files)].filter((path) => !approved.includes(nameOf(path)));
  // `config` is too common a name to skip.
  const inGitFolder = all.filter((path) => basename(dirname(path)) === '.git' && !searched.includes(dirname(path)));
  const files = all.filter((path) => !inGitFolder.includes(path));
  const names = new Set(files.map(nameOf));
  const others = names.size > 0 ? [...found.ordinary, ...named].filter((path) => names.has(nameOf(path))) : [];
  return {
    files,
    folders: inGitFolder.map((path) => dirname(path)),
    sameNamed: others.filter((path) => !files.includes(path)),
  };
}
