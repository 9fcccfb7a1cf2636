// What follows from a card's decision. It runs in the transaction that closed the card.
import { type Card, type Decision, grantOf } from '../../approval/card.ts';
import { askAgainButton } from '../../approval/card-view.ts';
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { Tool } from '../../tools/contract.ts';
import type { Agent } from '../agent.ts';
import { quoted } from '../blocks.ts';
import type { AgentServices } from '../services.ts';
import { policyOf } from '../turns/turn-policy.ts';
import type { Turn } from '../turns/turns.ts';
import type { Call } from './call.ts';

interface Dependencies
  extends Pick<
    AgentServices,
    | 'db'
    | 'turns'
    | 'calls'
    | 'mailbox'
    | 'budget'
    | 'lifecycle'
    | 'toolbox'
    | 'gate'
    | 'sites'
    | 'trust'
    | 'addresses'
    | 'cards'
    | 'wake'
  > {
  agent: Agent;
}

export function applyDecision(deps: Dependencies, card: Card, decision: Decision): void {
  const { kind, id } = card.about;
  if (kind === 'call') decideCall(deps, card, decision);
  else if (kind === 'limit') decideLimit(deps, card, decision);
  else if (kind === 'message' && decision.kind === 'approve') deps.agent.release(id);
  else if (kind === 'message') deps.mailbox.take(id);
  if (kind !== 'message') moveQueue(deps, card.sessionId);
}

/** Wakes the sessions that waited behind the card, the one with the oldest card first. One that is still at a limit pauses again. */
function moveQueue({ turns, calls, cards, wake }: Dependencies, sessionId: number): void {
  for (const { about } of cards.waitingIn(sessionId)) if (about.kind === 'call') wake(calls.byId(about.id).sessionId);
  for (const turn of turns.family(sessionId)) {
    if (turn.state === 'paused') turns.setState(turn.id, 'running');
    wake(turn.sessionId);
  }
  // If the card ended the turn, another message may be queued.
  wake(sessionId);
}

function decideLimit(deps: Dependencies, card: Card, { kind }: Decision): void {
  const { turns, budget, mailbox, lifecycle } = deps;
  const turn = turns.byId(card.about.id);
  if (kind === 'void' || turn.state === 'ended') return;
  if (kind === 'approve') {
    // The limit may have passed meanwhile, as at midnight, and then there is nothing to grant.
    if (budget.reached(turn)) budget.renew(turn);
    return;
  }
  // The message that met the limit must not begin the same task again.
  mailbox.makeQuiet(turn);
  if (kind === 'expired') endUnanswered(deps, turn, card);
  else lifecycle.endEarly(turn, 'stopped', 'The previous task was stopped at a spending or step limit.');
}

function decideCall(deps: Dependencies, card: Card, decision: Decision): void {
  const { db, turns, calls, toolbox, gate, sites, trust, addresses } = deps;
  const call = calls.byId(card.about.id);
  const turn = turns.byId(call.turnId);
  addresses.ownerWrote(turn.rootSessionId, wordsOf(card, decision));
  switch (decision.kind) {
    case 'edit':
      calls.replace(call.id, editedInput(toolbox.get(call.tool), call, decision.text));
      break;
    case 'deny':
      calls.settle(call.id, 'denied', { text: denial(card, decision.reason) });
      break;
    case 'void':
      calls.settle(call.id, 'void', { text: 'Not run: its card was cancelled.' });
      break;
    case 'expired':
      calls.settle(call.id, 'expired', {
        text: 'Not run: nobody answered its card in time, which counts as a denial.',
      });
      endUnanswered(deps, turns.rootOf(turn), card);
      break;
    default: {
      calls.approve(call.id, decision.kind === 'answer' ? decision.text : undefined);
      const grant = grantOf(card);
      if (grant?.kind === 'site') sites.allow(grant.host);
      else if (grant?.kind === 'secret') trust.grant(grant.project, 'secret', grant.path);
      else if (grant?.kind === 'trust') {
        trust.add(grant.project);
        if (!grant.opens) calls.withdrawGrounds(call.id);
      } else if (grant) db.afterCommit(() => gate.grant(turn.rootSessionId, grant));
    }
  }
}

/** Throws a `Problem` if the tool cannot take the text. That undoes the decision, so the card stays open. */
function editedInput(tool: Tool | undefined, call: Call, text: string): unknown {
  const field = tool?.editable ?? '';
  const input = { ...Object(call.input), [field]: text };
  const issue = tool?.input.safeParse(input).error?.issues.find(({ path }) => path[0] === field);
  if (!issue) return input;
  const why =
    issue.code === 'too_big'
      ? t(
          `Your version has ${text.length} characters, and the most is ${issue.maximum}. Shorten it.`,
          `修改后的内容有 ${text.length} 个字符，最多只能有 ${issue.maximum} 个，请缩短一些。`,
        )
      : t('Your version is not something that this tool can take. Check it.', '这个工具无法接受修改后的内容，请检查。');
  throw new Problem(t(`${why.en} The card is still open.`, `${why.zh}卡片仍在等待答复。`));
}

/** What the owner typed with their decision. A question's choices are the model's words. */
function wordsOf({ content: { form } }: Card, decision: Decision): string {
  if (decision.kind === 'deny') return decision.reason ?? '';
  return 'text' in decision && !(form.kind === 'question' && form.choices.includes(decision.text)) ? decision.text : '';
}

function denial({ content }: Card, reason: string | undefined): string {
  if (content.form.kind === 'question') return 'The person skipped the question.';
  if (content.form.kind === 'plan') {
    const next = reason ? `Their note: ${quoted(reason)}. Revise it and propose it again.` : 'Ask what should change.';
    return `The person sent the plan back. ${next}`;
  }
  const because = reason ? ` Their reason: ${quoted(reason)}.` : '';
  return `The person denied this call, and it did not run.${because} Do not try it again; look for a way they would accept, or ask.`;
}

function endUnanswered({ lifecycle, cards }: Dependencies, turn: Turn, card: Card): void {
  const what = code(clipped(card.content.subject, 80));
  lifecycle.end(turn, 'failed', {
    text: t(
      `⌛ Nobody answered about ${what} in time, so the task has ended.`,
      `⌛ ${what} 没有及时得到答复，任务已结束。`,
    ),
    buttons:
      !policyOf(turn).interactive || card.about.kind !== 'call' || !cards.hasOwner(turn.address)
        ? undefined
        : [[askAgainButton(card)]],
  });
}
