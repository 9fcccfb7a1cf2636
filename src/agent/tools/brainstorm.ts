// Two rounds of children that may only read: each argues its viewpoint, then criticises the others. The caller concludes.
import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import { lateOutput, notice, words } from '../blocks.ts';
import type { Assignment, Children, FollowUp } from '../sessions/children.ts';
import type { Turn } from '../turns/turns.ts';

const MAX_VIEWPOINTS = 5;

const ARGUE = `You are now one voice in a brainstorm, and the person sees none of your text. Argue the topic that follows \
from your viewpoint alone, concretely, in at most 250 words.`;
const CRITICISE = `The other voices follow. Say where each is wrong or has missed something, concede what is right, and \
give your revised position, in at most 250 words.`;
const CONCLUDE = 'Now conclude for the person: what you recommend and why, and where the voices still disagree.';

export function brainstorm(children: Children): Tool {
  return defineTool({
    name: 'brainstorm',
    description:
      'For a hard choice: several viewpoints argue it and criticise each other, and you conclude from their debate.',
    keywords: 'debate discuss viewpoints ideas 头脑风暴 讨论 辩论 多角度',
    input: z.object({
      topic: z.string().trim().min(1),
      viewpoints: z
        .array(z.string().trim().min(1))
        .min(2)
        .max(MAX_VIEWPOINTS)
        .default(['Optimist', 'Sceptic', 'Pragmatist'])
        .describe("Short names in the person's language, chosen to clash"),
    }),
    barredFrom: ['child', 'external'],
    plan: ({ topic, viewpoints }, context) => {
      children.checkLimits(context, viewpoints.length * 2);
      const assignments = viewpoints.map(
        (viewpoint): Assignment => ({
          title: clipped(viewpoint, 40),
          readOnly: true,
          blocks: [notice(ARGUE), words(`Topic: ${topic}\nYour viewpoint: ${viewpoint}`)],
        }),
      );
      return {
        title: t('Brainstorm', '头脑风暴'),
        subject: topic,
        effects: [{ kind: 'delegate' }],
        atomic: true,
        run: () => ({ text: 'Started.', delegated: true, commit: () => children.start(context.callId, assignments) }),
      };
    },
  });
}

function said({ title, outcome, answer }: Turn, round = ''): string {
  return `## ${title}${round}${outcome === 'done' ? '' : ` (${outcome})`}\n${answer}`;
}

export const debate: FollowUp = (ended) => {
  const voices = new Set(ended.map(({ sessionId }) => sessionId)).size;
  const [opening, replies] = [ended.slice(0, voices), ended.slice(voices)];
  const heard = opening.filter(({ outcome }) => outcome === 'done');
  if (replies.length > 0 || heard.length < 2)
    return {
      parts: [...opening.map((turn) => said(turn)), ...replies.map((turn) => said(turn, ', in reply')), CONCLUDE],
    };
  const next = heard.map(({ title, sessionId }) => {
    const others = heard.filter((turn) => turn.sessionId !== sessionId).map((turn) => said(turn));
    return { title, sessionId, blocks: [notice(CRITICISE), lateOutput(others.join('\n\n'))] };
  });
  return { next };
};
