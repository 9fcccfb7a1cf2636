// What the owner's policy refuses to `run_bash` or `web_fetch`, it refuses to a watch: on its card, and at each look.
import type { Rights } from '../../../approval/gate.ts';
import type { Verdict } from '../../../approval/policy.ts';
import type { Core } from '../../../gateway/core.ts';
import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import type { Effect, Fetch } from '../../../tools/contract.ts';
import type { WatchedCommand } from './watch.ts';

export type PolicyDependencies = Pick<Core, 'gate' | 'agents'>;

/** No session stands behind a look, so it has no grants. */
const NO_SESSION: Rights = { sessionId: 0, mode: 'ask', cwd: '/', folder: '/', scope: [] };

function unlessRefused({ gate }: PolicyDependencies, tool: string, effect: Effect, rights: Rights): Verdict {
  const verdict = gate.judge(tool, [effect], rights);
  if (verdict.kind !== 'refuse') return verdict;
  const [en, zh] = [verdict.reason.en, verdict.reason.zh].map((reason) => reason.replaceAll('`', '"'));
  throw new Problem(t(`Refused by the owner's policy: ${en}.`, `所有者的策略不允许：${zh}。`));
}

/** Throws a `Problem` if it is refused. */
export function judgeAddress(deps: PolicyDependencies, step: Fetch): void {
  unlessRefused(deps, 'web_fetch', step, NO_SESSION);
}

/** Why such a command would ask, and where it would run if `isContained`. Throws a `Problem` if it is refused. */
export function verdictOn(
  deps: PolicyDependencies,
  { command, cwd, folder, readOnly, agent }: Omit<WatchedCommand, 'reveals'>,
  isContained = false,
): Verdict {
  const rights: Rights = {
    ...{ ...NO_SESSION, cwd, folder },
    scope: [{ path: cwd, readOnly: false }, ...readOnly],
    tools: agent === undefined ? undefined : deps.agents.get(agent)?.tools,
    containment: isContained ? { project: cwd, trusted: false } : undefined,
  };
  return unlessRefused(deps, 'run_bash', { kind: 'shell', command, cwd }, rights);
}

/** Also throws if a file that it reads has become a secret one, or a link to one. */
export function judgeCommand(deps: PolicyDependencies, watched: WatchedCommand): Verdict {
  const verdict = verdictOn(deps, watched);
  const unseen = verdict.reveals?.find((path) => !watched.reveals.includes(path));
  if (!unseen) return verdict;
  throw new Problem(
    t(
      `Its command would now read ${unseen}, which holds credentials. To allow that, have the watch updated with its command.`,
      `它的命令现在会读取含有凭据的 ${unseen}。如要允许，请让助手用这条命令更新监控。`,
    ),
  );
}
