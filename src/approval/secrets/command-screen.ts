// A read-only command that goes through a folder or a repository could show a secret file that its line does not name.
// Just before it runs, a search is made to skip those files, and anything else that would show one goes back to the gate.
import { basename } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import type { CallContext, Effect, Screening } from '../../tools/contract.ts';
import type { ShellAnalysis } from '../shell/analysis.ts';
import { SKIP_FLAGS } from '../shell/programs/search.ts';
import { shownBy } from './git-shown.ts';
import type { SecretFiles } from './secret-files.ts';

interface Surroundings {
  secrets: SecretFiles;
  env: NodeJS.ProcessEnv;
  context: Pick<CallContext, 'found' | 'scope'>;
  signal: AbortSignal;
}

export async function screenCommand(line: ShellAnalysis, around: Surroundings): Promise<Screening> {
  const { secrets, env, context, signal } = around;
  const named = line.reads.filter(({ namesOnly }) => !namesOnly).map(({ path }) => path);
  const foldersOf = (kind: 'search' | 'tree'): string[] =>
    line.sweeps.flatMap((sweep) => (sweep.kind === kind ? sweep.path : []));
  const filesIn = async (kind: 'search' | 'tree'): Promise<string[]> =>
    (await secrets.findAll(foldersOf(kind), signal)).files.filter((path) => !named.includes(path));
  const isInScope = (path: string): boolean => context.scope.some((folder) => isWithin(path, folder.path));

  const effects = (await filesIn('tree')).map((path): Effect => ({ kind: 'secret', path }));
  for (const view of line.sweeps.filter((sweep) => sweep.kind === 'git')) {
    const shown = await shownBy(view, { folder: view.folder, env, signal });
    if (!shown.secrets) effects.push({ kind: 'secret', path: view.root, maybe: true });
    for (const path of shown.secrets ?? []) if (!named.includes(path)) effects.push({ kind: 'secret', path });
    // From one package of a repository, git can show the files of another.
    if (shown.paths.some((path) => !isInScope(path))) effects.push({ kind: 'read', path: view.root, recursive: true });
  }
  const cleared = new Set(context.found.map((effect) => JSON.stringify(effect)));
  const needs = effects.filter((effect) => !cleared.has(JSON.stringify(effect)));

  // A name that the line gives was on its card, and these flags would skip that file too.
  const given = named.filter((path) => secrets.has(path)).map((path) => basename(path));
  const skipped = [...new Set((await filesIn('search')).map((path) => basename(path)))].filter(
    (name) => !given.includes(name),
  );
  return { needs, skipped, prelude: skipped.length > 0 ? skipping(skipped) : '' };
}

/** Bash functions that add the flags after a search's own, since the last flag that matches a file wins. */
function skipping(names: string[]): string {
  const globs = names.map((name) => name.replace(/[^\w.\-\u0080-\uffff]/g, '\\$&').replaceAll('\uFFFD', '*'));
  const functions = Object.entries(SKIP_FLAGS).map(([program, flag]) => {
    const flags = globs.map((glob) => `'${(flag + glob).replaceAll("'", `'\\''`)}'`).join(' ');
    const findEnd = 'local n=1; while [ $n -le $# ] && [ "${!n}" != -- ]; do n=$((n+1)); done';
    return `${program}() { ${findEnd}; command ${program} "\${@:1:n-1}" ${flags} "\${@:n}"; }; `;
  });
  return functions.join('');
}
