import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import type { Sessions } from '../sessions/sessions.ts';

/** A longer one would arrive as a file, and be approved unread. */
const MAX_CHARACTERS = 8000;

export function planHeading(plan: string): string {
  return clipped(plan.replace(/^[#\s]+/, '').split('\n')[0] ?? '', 80);
}

export function proposePlan(sessions: Sessions): Tool {
  return defineTool({
    name: 'propose_plan',
    description: 'Show a plan for the person to approve, edit or send back. Its approval ends plan mode.',
    keywords: 'plan review exit 计划 方案',
    input: z.object({
      plan: z.string().trim().min(1).max(MAX_CHARACTERS).describe("Markdown, in the person's language"),
    }),
    editable: 'plan',
    barredFrom: ['child'],
    plan: ({ plan }, { sessionId }) => ({
      title: t('Plan', '计划'),
      subject: planHeading(plan),
      effects: [{ kind: 'plan', text: plan }],
      atomic: true,
      preview: () => ({}),
      run: () => ({
        // Said again, because the person may have edited it.
        text: `The person approved this plan, and plan mode is off. Carry it out now.\n\n${plan}`,
        commit: () => sessions.setWays(sessionId, { planning: undefined }),
      }),
    }),
  });
}
