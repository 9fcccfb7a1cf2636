// Work in a repository that is not the session's project costs a card for every call. This tells the model the better way.
import { isWithin } from '../../system/paths.ts';
import { projectOf, repositoryOf } from '../../system/project.ts';
import { quoted } from '../blocks.ts';
import { OPEN_PROJECT } from '../tools/open-project.ts';
import type { JudgedCall } from './call-planner.ts';

const MAX_PATHS_CHECKED = 20;

/** For the result of a call that needed a card. Empty if there is nothing to advise. */
export function projectAdvice({ plan, verdict, context }: JudgedCall): string {
  if (verdict.kind !== 'ask' || context.audience === 'guest' || !context.mayUse(OPEN_PROJECT)) return '';
  const { reads = [], writes = [] } = verdict.line ?? {};
  const files = plan.effects.filter((effect) => effect.kind === 'read' || effect.kind === 'write');
  const paths = [...files, ...reads, ...writes].map(({ path }) => path);
  const isOutOfScope = (path: string): boolean => !context.scope.some((folder) => isWithin(path, folder.path));
  const other = paths
    .slice(0, MAX_PATHS_CHECKED)
    .filter(isOutOfScope)
    .map(repositoryOf)
    .find((repository) => repository && repository !== projectOf(context.cwd));
  return other
    ? `\n[If the task is to work in ${quoted(other)}, call ${OPEN_PROJECT} now: it saves the person many cards.]`
    : '';
}
