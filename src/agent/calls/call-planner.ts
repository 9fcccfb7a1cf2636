// Works out what a call would do and what the policy says to that, without changing anything.

import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { AddressSource } from '../../approval/address-sources.ts';
import type { Limit, Rights } from '../../approval/gate.ts';
import type { Verdict } from '../../approval/policy.ts';
import { isSecretContent } from '../../approval/secrets/detect.ts';
import type { Address } from '../../channels/contract.ts';
import { clipped } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import type { Mask } from '../../i18n/mask.ts';
import { messageOf } from '../../i18n/problem.ts';
import type { Text } from '../../i18n/text.ts';
import {
  type CallContext,
  type Effect,
  type Fetch,
  MAX_RESULT_LENGTH,
  type Plan,
  type Preview,
  type Tool,
} from '../../tools/contract.ts';
import { faultFor } from '../../tools/external.ts';
import { audienceOf } from '../sessions/settings.ts';
import type { AgentStores } from '../stores.ts';
import { policyOf, type TurnKind, type TurnPolicy } from '../turns/turn-policy.ts';
import type { Turn } from '../turns/turns.ts';
import type { Call } from './call.ts';
import type { Toolbox } from './toolbox.ts';

type ProposedCall = Pick<Call, 'id' | 'sessionId' | 'tool' | 'input' | 'origin' | 'found' | 'entryId' | 'useId'>;
type TurnInfo = Pick<Turn, 'rootTurnId' | 'address' | 'kind' | 'title' | 'engine'>;

export interface JudgedCall<Made = Call> {
  call: Made;
  tool: Tool;
  plan: Plan;
  verdict: Verdict;
  context: CallContext;
  guest?: string;
  from?: Text;
  /** With no card, it fetches an address that came only from a link on a page. */
  followsLink: boolean;
}

export interface PreviewedCall extends JudgedCall {
  preview: Preview;
  /** Why it cannot work, held back until an owner has approved. */
  withheld?: string;
  /** A hash of the effects and the preview. An approval is valid only for the same digest. */
  digest: string;
}

type Dependencies = Pick<
  AgentStores,
  'sessions' | 'settings' | 'toolbox' | 'gate' | 'chats' | 'history' | 'addresses' | 'mask' | 'probe' | 'engines'
>;

/** What the kind of turn takes away from its session's rights. */
function limitOf({ tools, external }: TurnPolicy, toolbox: Toolbox): Limit | undefined {
  // An offer asks in every mode.
  if (tools === 'offerable')
    return { mode: 'ask', tools: { allow: toolbox.names(({ offerable }) => offerable), deny: [] } };
  // The request forbids calls too, but some providers ignore that.
  if (tools === 'none') return { tools: { deny: ['*'] } };
  return external ? { tools: { deny: toolbox.barredFrom('external') } } : undefined;
}

function rightsFor({ origin }: ProposedCall, tool: Tool, usual: Rights, limit: Limit | undefined): Rights {
  // The owner typed this exact command. What every mode refuses is still refused.
  if (origin === 'verify') return { ...usual, mode: 'full-auto', tools: undefined };
  // These tools only reach the owner, so an agent's tool list does not apply to them.
  if (tool.externalOnly) return { ...usual, tools: undefined, limits: [] };
  return limit ? { ...usual, limits: [...(usual.limits ?? []), limit] } : usual;
}

/** What the model is told. */
export function refusal({ en }: Text): string {
  return `Refused by the owner's policy: ${en}.`;
}

export class CallPlanner {
  constructor(private readonly deps: Dependencies) {}

  /** Looks for secret files, and starts the plugin or server that a call names, unless the caller may not use that tool. */
  async load(
    { address, engine = null }: Pick<Turn, 'address'> & Partial<Pick<Turn, 'engine'>>,
    { tool, sessionId, useId = '' }: Pick<Call, 'tool' | 'sessionId'> & Partial<Pick<Call, 'useId'>>,
    signal: AbortSignal,
  ): Promise<void> {
    const { sessions, settings, toolbox, gate, chats, probe } = this.deps;
    const rights = settings.rights(sessions.byId(sessionId));
    await Promise.all([gate.refreshSecrets(rights, signal), rights.containment && probe.result()]);
    if (!toolbox.isExternal(tool) || this.#enginesTool({ engine }, { tool, useId })) return;
    const barred = gate.refusedTools(rights)(tool);
    if (barred) {
      if (toolbox.get(tool)) return;
      throw new Error(refusal(barred));
    }
    await toolbox.load(tool, signal).catch((error: unknown) => {
      throw new Error(faultFor(audienceOf(rights, chats.isDirect(address)), messageOf(error)));
    });
  }

  /** Plans the call and asks the gate. Reads no file's content. Throws if the input is invalid. */
  judge<Made extends ProposedCall>(turn: TurnInfo, call: Made, room = MAX_RESULT_LENGTH): JudgedCall<Made> {
    const { sessions, settings, toolbox, gate, chats, history, addresses } = this.deps;
    const { tool, input } = toolbox.parse(call.tool, call.input, this.#enginesTool(turn, call));
    const policy = policyOf(turn);
    if (tool.externalOnly && !policy.external) throw new Error(`There is no tool named ${tool.name}.`);
    const session = sessions.byId(call.sessionId);
    // A subtask's assignment, an automation's task and an external call were not typed by an owner.
    const knowsOnlyOwner = (): boolean =>
      session.parentId === undefined &&
      !session.permissions &&
      policy.interactive &&
      !history.holdsOutside(session.id, call.entryId);
    const sourceOf = (step: Fetch): AddressSource => addresses.sourceOf(step, context, knowsOnlyOwner());
    const usual = { ...settings.rights(session), ...(policy.external && { containment: undefined, mayTrust: false }) };
    const rights = { ...rightsFor(call, tool, usual, limitOf(policy, toolbox)), sourceOf };
    const barred = gate.refusedTools(rights);
    let maskValues: Mask | undefined;
    const context: CallContext = {
      sessionId: rights.sessionId,
      callerId: call.sessionId,
      external: policy.external,
      turnId: turn.rootTurnId,
      callId: call.id,
      address: turn.address,
      cwd: rights.cwd,
      folder: rights.folder,
      scope: rights.scope,
      found: call.found,
      room,
      audience: audienceOf(rights, chats.isDirect(turn.address)),
      isHidden: gate.hiddenPaths(tool.name, rights),
      isSecret: (path, content) => (content ? isSecretContent(path, content) : gate.secrets.has(path)),
      mask: (text) => {
        maskValues ??= gate.maskFor(verdict);
        return maskValues(this.deps.mask(text));
      },
      allows: (effect) => gate.judge(tool.name, [effect], rights).kind === 'allow',
      mayUse: (name) => !barred(name),
      sandbox: () => (verdict.placement?.kind === 'sandbox' ? verdict.placement : undefined),
    };
    const planned = tool.plan(input, context);
    const plan = { ...planned, effects: [...planned.effects, ...call.found] };
    const verdict = gate.judge(tool.name, plan.effects, rights);
    const isLink = (effect: Effect): boolean => effect.kind === 'fetch' && sourceOf(effect) === 'link';
    return {
      call,
      tool,
      plan,
      context,
      from: policy.asker?.(plain(clipped(turn.title, 60))),
      guest: rights.guest,
      verdict,
      followsLink: verdict.kind === 'allow' && plan.effects.some(isLink),
    };
  }

  /** The verdict that a call would get. Nothing is stored. */
  dryRun(address: Address, made: Pick<Call, 'sessionId' | 'tool' | 'input'>, kind: TurnKind = 'chat'): Verdict {
    const call: ProposedCall = {
      ...made,
      id: 0,
      useId: '',
      entryId: Number.MAX_SAFE_INTEGER,
      origin: 'model',
      found: [],
    };
    return this.judge({ rootTurnId: 0, address, kind, title: '', engine: null }, call).verdict;
  }

  /** Adds the preview to a call that was not refused. Throws if the call cannot work. */
  async preview(judged: JudgedCall): Promise<PreviewedCall> {
    const { call, plan, verdict } = judged;
    const withDigest = (preview: Preview, withheld?: string): PreviewedCall => {
      const digest = createHash('sha256')
        .update(JSON.stringify([plan.effects, preview]))
        .digest('base64');
      return { ...judged, preview, withheld, digest };
    };
    // The card offers trust only where the sandbox has been seen to work.
    if (verdict.kind === 'ask' && verdict.offer.trust) await this.deps.probe.result();
    const rawInput = { block: { language: 'json', text: JSON.stringify(call.input, null, 1) } };
    try {
      return withDigest((await plan.preview?.()) ?? rawInput);
    } catch (error) {
      // "That text is not in the file" would tell, unasked, what a file out of scope holds.
      if (verdict.kind === 'ask' && verdict.outside) return withDigest(rawInput, messageOf(error));
      throw error;
    }
  }

  /** Whether a call that was cleared to run would still do the same, and needs no new approval. */
  async stillHolds(turn: Turn, { call, context, verdict, digest }: PreviewedCall): Promise<boolean> {
    const judged = this.judge(turn, call, context.room);
    const now = judged.verdict;
    const cleared =
      now.kind === 'allow' || (now.kind === 'ask' && verdict.kind === 'ask' && now.reasonKey === verdict.reasonKey);
    return (
      cleared && isDeepStrictEqual(now.placement, verdict.placement) && (await this.preview(judged)).digest === digest
    );
  }

  #enginesTool({ engine }: Pick<Turn, 'engine'>, call: Pick<Call, 'tool' | 'useId'>): Tool | undefined {
    return this.deps.engines.named(engine)?.toolFor?.(call);
  }
}
