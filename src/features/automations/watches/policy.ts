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
export function judgeAddress(deps: PolicyDependencies, step: Fetch, tools?: Rights['tools']): void {
  unlessRefused(deps, 'web_fetch', step, { ...NO_SESSION, tools });
}

/** Throws a `Problem` if it is refused. Otherwise the verdict says why such a command would ask. */
export function judgeCommand(deps: PolicyDependencies, watched: WatchedCommand): Verdict {
  const { command, cwd, folder, readOnly, agent } = watched;
  const scope = [{ path: cwd, readOnly: false }, ...readOnly];
  const tools = agent === undefined ? undefined : deps.agents.get(agent)?.tools;
  return unlessRefused(deps, 'run_bash', { kind: 'shell', command, cwd }, { ...NO_SESSION, cwd, folder, scope, tools });
}
