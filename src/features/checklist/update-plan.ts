import { z } from 'zod';
import { policyOf } from '../../agent/turns/turn-policy.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Outgoing } from '../../outbox/message.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';

/** These two limits keep the checklist to one message in every app, since only one message can be edited. */
const MAX_STEPS = 15;
const MAX_STEP_LENGTH = 80;

const ICONS = { pending: '▫️', in_progress: '▶️', completed: '✅' };

const step = z.object({ step: z.string().trim().min(1), status: z.enum(['pending', 'in_progress', 'completed']) });
const planInput = z.strictObject({ steps: z.array(step).min(1).max(MAX_STEPS) });

type Dependencies = Pick<Core, 'outbox' | 'turns' | 'mask'>;

function checklist(steps: z.output<typeof step>[], mask: Core['mask']): Outgoing & { text: Text } {
  const done = steps.filter(({ status }) => status === 'completed').length;
  const head = t(`**Steps ${done}/${steps.length}**`, `**进度 ${done}/${steps.length}**`);
  // Masked first: a secret that has been cut or escaped is no longer recognised.
  const lines = steps.map(({ step, status }) =>
    verbatim(`${ICONS[status]} ${plain(clipped(mask(step), MAX_STEP_LENGTH))}`),
  );
  const text = joined([head, ...lines]);
  const current = lines[steps.findIndex(({ status }) => status === 'in_progress')];
  // An app that cannot edit messages gets `brief`: the whole list at the start, and one line for each later update.
  return { text, tone: 'progress', brief: done === 0 ? text : joined([head, current], ' ') };
}

export function updatePlan({ outbox, turns, mask }: Dependencies): Tool {
  return defineTool({
    name: 'update_plan',
    description:
      'Show the person a live checklist, for a task of four or more steps. Give the whole list each time, along with your next call.',
    input: planInput,
    // Always listed, because a model would not search for a tool that shows progress.
    listed: true,
    barredFrom: ['child'],
    status: (input) => checklist(planInput.safeParse(input).data?.steps ?? [], mask).text,
    plan: ({ steps }, { turnId, address }) => ({
      title: t('Update the checklist', '更新进度'),
      subject: '',
      effects: [],
      atomic: true,
      run: () =>
        policyOf(turns.byId(turnId)).interactive
          ? { text: 'Updated.', commit: () => outbox.put(`checklist:${turnId}`, address, checklist(steps, mask)) }
          : { text: 'Nobody is watching this run, so no checklist is shown.' },
    }),
  });
}
