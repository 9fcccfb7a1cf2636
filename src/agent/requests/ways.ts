// What the model is told of plan mode, /verify and /team. The policy and the verifier enforce them whatever it does.
import { clipped } from '../../i18n/format.ts';
import type { Agents } from '../agents.ts';
import { quoted } from '../blocks.ts';
import type { Session } from '../sessions/session.ts';
import { checkOf, policyOf } from '../turns/turn-policy.ts';
import type { Turn } from '../turns/turns.ts';

const PLANNING = `Plan mode: you may only read. Look into the task, then call propose_plan (through call_tool) with \
{plan: short Markdown: the steps, the files they touch, the risks}. You carry it out once the person approves it.`;

export function waysFact(turn: Turn, session: Session, planning: boolean, agents: Agents): string {
  if (policyOf(turn).child) return planning ? 'You may only read.' : '';
  const check = checkOf(turn, session);
  const members = session.ways.team?.map(
    (name) => `${name} (${quoted(clipped(agents.get(name)?.persona ?? '', 160))})`,
  );
  const on = [
    planning && PLANNING,
    check &&
      `When you have replied, the gateway runs the owner's check ${quoted(check)}. The task is done only if it passes.`,
    members &&
      `You lead a team: ${members.join(', ')}. Hand them the work with delegate (through call_tool) and {tasks: [{title, \
task, agent}]}, side by side where it can be. Each remembers its own earlier work, and nothing else of this chat. \
Then join their results into one answer.`,
  ];
  return on.filter(Boolean).join('\n') || 'No plan mode, check or team is on.';
}
