// Runs a call that may change something between two looks at the disk, so that its task can be undone.

import type { Write } from '../../approval/shell/analysis.ts';
import { changesOnlyNamedFiles, gitSubcommandsIn } from '../../approval/shell/host-needs.ts';
import type { Lasting } from '../../checkpoints/change-log.ts';
import { clipped } from '../../i18n/format.ts';
import { isWithin } from '../../system/paths.ts';
import { holdsHome, projectOf, repositoryOf } from '../../system/project.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import type { Effect, ToolResult } from '../../tools/contract.ts';
import type { AgentStores } from '../stores.ts';
import type { PreviewedCall } from './call-planner.ts';

const MAX_PROJECTS = 4;
const MAX_PATHS_CHECKED = 100;
const REACH_OUTSIDE: Effect['kind'][] = ['external', 'control', 'send', 'save', 'automate', 'install'];

function lastingOf({ plan: { effects }, verdict }: PreviewedCall, projects: string[]): Lasting['kind'][] {
  const { line } = verdict;
  if (!line) return effects.some(({ kind }) => REACH_OUTSIDE.includes(kind)) ? ['tool'] : [];
  if (verdict.placement?.kind === 'sandbox') return [];
  const isRecorded = ({ path }: Write): boolean => projects.some((project) => isWithin(path, project));
  if (changesOnlyNamedFiles(line) && line.writes.every(isRecorded)) return [];
  const git = gitSubcommandsIn(line);
  const isOnlyGit = line.commands.every(({ readOnly, words }) => readOnly || words[0] === 'git');
  const kinds: (Lasting['kind'] | false)[] = [
    git.some((name) => name !== 'push') && (git.includes('commit') ? 'commit' : 'git'),
    git.includes('push') && 'push',
    !(isOnlyGit && git.length > 0) && 'outside',
  ];
  return kinds.filter((kind) => !!kind);
}

/** The working folder's project, and the other repositories that the session or the command line names. */
function projectsOf({ context, verdict }: PreviewedCall): string[] {
  const { line } = verdict;
  if (verdict.placement?.kind === 'sandbox') return [verdict.placement.project];
  const named = [...context.scope.filter(({ readOnly }) => !readOnly), ...(line?.writes ?? []), ...(line?.reads ?? [])];
  const own = holdsHome(context.cwd) || (context.cwd === context.folder && !line) ? [] : [projectOf(context.cwd)];
  const all = [
    ...new Set([...own, ...named.slice(0, MAX_PATHS_CHECKED).flatMap(({ path }) => repositoryOf(path) ?? [])]),
  ];
  return all.filter((path) => !all.some((other) => other !== path && isWithin(path, other))).slice(0, MAX_PROJECTS);
}

/** `isHooked`: a hook, such as a formatter, runs with the call. */
export async function runWithCheckpoint(
  { checkpoints, runningSandboxes }: Pick<AgentStores, 'checkpoints' | 'runningSandboxes'>,
  previewed: PreviewedCall,
  isHooked: boolean,
  run: () => Promise<ToolResult>,
): Promise<ToolResult> {
  const { call, plan, verdict, context } = previewed;
  await checkpoints.undoer.idle();
  if (verdict.reads) return run();
  const shell = plan.effects.find((effect) => effect.kind === 'shell');
  const paths = plan.effects.flatMap((effect) => (effect.kind === 'write' ? effect.path : []));
  await yieldIfDue();
  await runningSandboxes.stopGuarding(paths);
  const runsProgram = !!shell || (isHooked && paths.length > 0) || plan.effects.some(({ kind }) => kind === 'external');
  const { sessionId, turnId, callId, address, folder } = context;
  const projects = runsProgram ? projectsOf(previewed) : [];
  const subject = {
    ...{ sessionId, turnId, callId, address, folder, paths },
    by: clipped(context.mask(shell?.command ?? `${call.tool} ${plan.subject}`.trim()), 200),
    projects,
    sandboxed: verdict.placement?.kind === 'sandbox',
    lasting: lastingOf(previewed, projects),
  };
  const leavesTrace = paths.length + subject.projects.length + subject.lasting.length > 0;
  return leavesTrace ? checkpoints.recorder.around(subject, run) : run();
}
