import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import type { Agents } from '../agents.ts';
import { notice, words } from '../blocks.ts';
import { type Assignment, type Children, type FollowUp, MAX_AT_ONCE } from '../sessions/children.ts';

const BRIEF = `You are now a subtask, working beside others for an agent that waits for you. Do only the assignment \
that follows, yourself. The person sees none of your text: your last reply goes to that agent, so make it a complete, \
factual report, failures included.`;

const task = z.object({
  title: z.string().optional().describe("A few words for the chat, in the person's language"),
  task: z.string().trim().min(1),
  agent: z
    .string()
    .optional()
    .describe('An expert, who sees only the task. Without one, a copy of you with this conversation'),
});

function assignmentOf({ title, task: text, agent }: z.infer<typeof task>): Assignment {
  const name = clipped((title || text).replace(/\s+/g, ' '), 40);
  return { title: agent ? `${agent}: ${name}` : name, agent: agent || undefined, blocks: [notice(BRIEF), words(text)] };
}

export function delegate(children: Children, agents: Agents): Tool {
  return defineTool({
    name: 'delegate',
    description: `Run independent subtasks side by side, and get their reports. Give all of them in one call. They share \
your folders and budget, so keep their files apart.`,
    keywords: 'subtask subagent parallel expert team 子任务 并行 分工 委派 团队',
    input: z.object({
      tasks: z
        .array(z.preprocess((given) => (typeof given === 'string' ? { task: given } : given), task))
        .min(1)
        .max(MAX_AT_ONCE),
    }),
    barredFrom: ['external'],
    plan: ({ tasks }, context) => {
      const unknown = tasks.find(({ agent }) => agent && !agents.get(agent));
      if (unknown)
        throw new Error(`There is no agent "${unknown.agent}". There are: ${[...agents.all().keys()].join(', ')}.`);
      children.checkLimits(context, tasks.length);
      const assignments = tasks.map(assignmentOf);
      return {
        title: t('Start subtasks', '启动子任务'),
        subject: assignments.map(({ title }) => title).join(', '),
        effects: [{ kind: 'delegate' }],
        atomic: true,
        run: () => {
          // Checked again, since a sibling may have started subtasks meanwhile.
          children.checkLimits(context, tasks.length);
          return { text: 'Started.', delegated: true, commit: () => children.start(context.callId, assignments) };
        },
      };
    },
  });
}

export const gather: FollowUp = (ended) => ({
  parts: ended.map(({ title, outcome, answer }) => `## ${title} (${outcome})\n${answer}`),
});
