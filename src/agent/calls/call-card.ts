// The card that asks about a call.
import { addressWarnings } from '../../approval/address-view.ts';
import type { CardContent } from '../../approval/card.ts';
import type { Grant, Verdict } from '../../approval/policy.ts';
import { totalsOf } from '../../checkpoints/views.ts';
import { code } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import { projectName } from '../../system/project.ts';
import type { CallContext, Plan, Preview } from '../../tools/contract.ts';
import type { AgentStores } from '../stores.ts';
import type { JudgedCall } from './call-planner.ts';

export type CardDependencies = Pick<AgentStores, 'gate' | 'mask' | 'probe' | 'projects' | 'sessions' | 'checkpoints'>;

const FULL_ACCESS = t(
  '⚠️ **Full access**: no sandbox, and all your rights.',
  '⚠️ **完全访问**：不在沙箱中，拥有你的全部权限。',
);

export function opensProject({ effects }: Plan): boolean {
  return effects.some((effect) => effect.kind === 'widen' && effect.opensProject);
}

/** Edits that no card showed could run with full access, so such a card points to them. */
function placementLines({ checkpoints }: CardDependencies, { placement }: Verdict, { turnId }: CallContext): Text[] {
  if (placement?.kind !== 'full-access') return placement ? [t('It runs in the sandbox.', '在沙箱中运行。')] : [];
  const hooks = placement.hooks.map(code);
  const totals = totalsOf(checkpoints.log.changesOf(turnId));
  return [
    FULL_ACCESS,
    hooks.length > 0 && t(`Git hooks that will run: ${hooks.join(', ')}`, `将运行的 git 钩子：${hooks.join('、')}`),
    totals && t(`Changed so far: ${totals.en} · /diff`, `目前已改动：${totals.zh} · /diff`),
  ].filter((line) => !!line);
}

/** Without a preview, it is good enough for a list of what waits. */
export function cardFor(deps: CardDependencies, judged: JudgedCall & { preview?: Preview }): CardContent {
  const { gate, probe, projects, sessions } = deps;
  const { call, tool, plan, verdict, context, guest, from, preview } = judged;
  const asking = verdict.kind === 'ask' ? verdict : undefined;
  const mask = (text: string): string => gate.secrets.mask(deps.mask(text));
  const urls = plan.effects.flatMap((effect) => (effect.kind === 'fetch' ? effect.url : []));
  const { lines, holdSecret } = addressWarnings([...new Set(urls)], mask);
  // An automation's card names its own folders.
  const isElsewhere = context.external || opensProject(plan) || plan.effects.some(({ kind }) => kind === 'automate');
  const project = isElsewhere ? undefined : projects.of(sessions.byId(context.sessionId));
  const shown = {
    title: plan.title,
    subject: plan.subject,
    // A long block is cut to fit the card, and half a secret would not be recognised.
    block: preview?.block && {
      ...preview.block,
      text: mask(preview.block.text),
    },
    lines: [...(preview?.lines ?? []), ...placementLines(deps, verdict, context), ...lines],
    project: project && projectName(project),
    guest,
    from,
  };
  const question = plan.effects.find((effect) => effect.kind === 'question');
  if (question) return { ...shown, form: { kind: 'question', choices: question.choices } };
  const proposed = plan.effects.find((effect) => effect.kind === 'plan');
  if (proposed) return { ...shown, form: { kind: 'plan', editable: proposed.text } };
  if (preview?.offer) return { ...shown, form: { kind: 'confirm', ...preview.offer } };

  const editable = tool.editable && String(Object(call.input)[tool.editable] ?? '.');
  const offer = asking?.offer ?? {};
  const folder = offer.paths && gate.commonFolder(offer.paths);
  const grants: Grant[] = [];
  if (offer.tool) grants.push({ kind: 'tool', tool: offer.tool, covers: tool.covers });
  if (folder) grants.push({ kind: 'folder', path: folder });
  if (offer.site && !holdSecret) grants.push({ kind: 'site', host: offer.site });
  if (offer.secret) grants.push(offer.secret);
  const [always] = grants;
  const [family, ...more] = offer.commands ?? [];
  const narrow: Grant | undefined = family ? { kind: 'command', family, ...(more.length > 0 && { more }) } : undefined;
  const trust = probe.works() ? offer.trust : undefined;
  return { ...shown, reason: asking?.reason, form: { kind: 'approval', editable, always, narrow, trust } };
}
