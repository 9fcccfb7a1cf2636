// The whole policy, as one pure function: allow, ask with a reason, or refuse with a reason.

import type { AgentConfig, Config, Mode } from '../config/schema.ts';
import { code } from '../i18n/markdown.ts';
import { joined, type Text, t } from '../i18n/text.ts';
import { isWithin, tildePath } from '../system/paths.ts';
import { type Contained, type ContainedCall, contain, type Placement } from './containment.ts';
import { type Level, levelIn, strictestFirst } from './modes.ts';
import { reasonFor } from './reasons.ts';
import { type AnalysedEffect, type Risk, type RiskContext, type RiskKind, risksOf } from './risks.ts';
import {
  folderHolding,
  type Match,
  matchesTool,
  matchRule,
  type Rule,
  rulesCoverCall,
  rulesCoverLine,
  rulesCoverUrl,
  rulesFor,
  shellAnalysisOf,
} from './rules.ts';
import type { ShellAnalysis } from './shell/analysis.ts';
import { knownEffects } from './shell/known-effects.ts';
import { siteOf } from './sites.ts';

const UNTRUSTED_URLS: RiskKind[] = ['made-up-address', 'link-over-limit'];
const READS: RiskKind[] = [...UNTRUSTED_URLS, 'read', 'machine', 'read-outside', 'credentials', 'private-address'];
const NO_RULE_ALLOWS: RiskKind[] = [
  'question',
  'consent',
  'plan',
  'widen',
  'show-secret',
  'automate',
  'credentials',
  'secret-write',
  'near-protected',
];
const WHILE_PLANNING: RiskKind[] = [...READS, 'question', 'plan', 'delegate'];
/** More would not fit on the card's line about its buttons. */
const MAX_FAMILIES = 3;
const PLANNING = t('only reading is allowed until a plan is approved', '计划获得批准之前只能读取');
const NOT_UNATTENDED = t('an automation may leave nothing running', '自动任务不能留下后台进程');
const TOOL_NOT_ALLOWED = t('this agent may not use that tool', '当前助手无权使用这个工具');

/** What an Allow button has granted. Sites, secret files and trust are permanent; the others last for the rest of the session. */
export type Grant =
  | { kind: 'tool'; tool: string; covers?: Text }
  /** `more` are the families of the line's other commands. */
  | { kind: 'command'; family: string; more?: string[] }
  | { kind: 'folder'; path: string }
  /** With `project`, it is for that project's commands. */
  | { kind: 'site'; host: string; project?: string }
  /** A trusted project's commands may read this secret file. */
  | { kind: 'secret'; project: string; path: string }
  /** `opens`: the card's call opens the project, so it is not one that trust lets through. */
  | { kind: 'trust'; project: string; opens?: boolean };

export interface PolicyInput extends RiskContext, ContainedCall {
  mode: Mode;
  rules: Config['approval'];
  grants: readonly Grant[];
  /** Present in an automation's run. */
  exactCommands?: string[];
  /** The allow and deny lists of the session's agent. */
  tools?: AgentConfig['tools'];
  /** Plan mode: the call may only read, whatever the approval mode. */
  planning?: boolean;
  /** The real path of a rule's argument. */
  resolve(path: string): string;
}

/** The grants that the card may offer. For a read out of scope, `paths` are the paths that it reads. */
interface GrantOffer {
  tool?: string;
  commands?: string[];
  secret?: Grant;
  trust?: Grant & { kind: 'trust' };
  paths?: string[];
  site?: string;
}

export type Verdict = {
  /** The call changes nothing, so it may run in parallel with other reads, and may be repeated after a crash. */
  reads: boolean;
  /** The credential files that the call reads. If it runs, that was approved, so their values are not masked. */
  reveals?: string[];
  /** The call only reads, but may show other programs' command lines or logs. */
  seesMachine?: boolean;
  placement?: Placement;
  /** The call's command line, as it was judged. */
  line?: ShellAnalysis;
} & (
  | { kind: 'allow' }
  | { kind: 'refuse'; reason: Text }
  | {
      kind: 'ask';
      reason: Text;
      offer: GrantOffer;
      /** The call touches something out of scope, so even its errors must not be revealed before approval. */
      outside: boolean;
      /** Identifies every reason for asking. An approval is valid only while this stays the same. */
      reasonKey: string;
    }
);

/**
 * The first step that applies decides: refusals, then rules that ask, then an automation's exact commands. After those,
 * a call is allowed only if each of its risks is allowed by the mode, a rule or a grant.
 */
export function decide(call: PolicyInput): Verdict {
  const contained = contain(
    call.effects.flatMap((effect) => risksOf(effect, call)),
    call,
  );
  const { placement } = contained;
  const risks = contained.risks.toSorted(strictestFirst);
  const verdict = verdictOn({ ...contained, risks }, call);
  const reveals = risks.flatMap(({ kind, path, namesOnly }) =>
    kind === 'credentials' && path && !namesOnly ? path : [],
  );
  return {
    ...verdict,
    ...(placement && { placement }),
    ...(reveals.length > 0 && { reveals }),
    ...(verdict.reads && shellAnalysisOf(call.effects)?.seesMachine && { seesMachine: true }),
  };
}

function verdictOn({ risks, covered, placement }: Contained, call: PolicyInput): Verdict {
  const { tool, effects, rules } = call;
  const guest = call.guest !== undefined;
  const reads = risks.every(({ kind }) => READS.includes(kind));
  const mode = guest ? 'ask' : call.mode === 'custom' ? rules.base : call.mode;
  const levelOf = (risk: Risk): Level => (covered.includes(risk) ? 'run' : levelIn(mode, risk));
  const custom = call.mode === 'custom';
  const deny = rulesFor(tool, rules.deny, call.resolve);
  const matchOf = (rule: Rule): Match => matchRule(rule, effects, call.exists);

  if (!isToolAllowed(tool, call.tools)) return { kind: 'refuse', reads, reason: TOOL_NOT_ALLOWED };
  if (call.planning && risks.some(({ kind }) => !WHILE_PLANNING.includes(kind)))
    return { kind: 'refuse', reads, reason: PLANNING };
  // A process that outlived the run would wake the session again, even after the automation was paused or deleted.
  if (call.exactCommands && risks.some(({ kind }) => kind === 'background'))
    return { kind: 'refuse', reads, reason: NOT_UNATTENDED };
  const denied = deny.find((rule) => matchOf(rule) === 'yes');
  if (denied) return { kind: 'refuse', reads, reason: denial(denied, call) };
  const refused = risks.find((risk) => levelOf(risk) === 'refuse');
  if (refused) return { kind: 'refuse', reads, reason: reasonFor(refused) };

  const significant = risks.filter(({ kind }) => kind !== 'read');
  const outside = significant.filter(({ kind, path }) => path !== undefined && kind !== 'write' && kind !== 'widen');
  /** `shown` may be worded anew in any release. `reason` is part of what a waiting approval is compared with. */
  const ask = (reason: Text, offer: GrantOffer = {}, shown = reason): Verdict => {
    return {
      kind: 'ask',
      reads,
      reason: shown,
      offer,
      outside: outside.length > 0,
      // What was approved for the sandbox must not run outside it.
      reasonKey: reasonKeyOf(reason, significant) + (placement?.kind === 'sandbox' ? ' sandboxed' : ''),
    };
  };
  // The card names the rule, and also any more serious reason.
  const byRule = (reason: Text): Verdict =>
    ask(joined([reason, outside[0] && joined([t(', and ', '，而且'), reasonFor(outside[0])], '')], ''));
  const suspected = deny.find((rule) => matchOf(rule) === 'maybe');
  if (suspected) return byRule(ruleReason('maybe', suspected));
  const asked = custom && rulesFor(tool, rules.ask, call.resolve).find((rule) => matchOf(rule) !== 'no');
  if (asked) return byRule(ruleReason('ask', asked));

  // An automation's approved command runs only as its card showed it: in the foreground, and with no other effect.
  const [only, another] = effects.filter(({ kind }) => kind !== 'full-access');
  const leavesSandbox = risks.some(({ kind }) => kind === 'full-access');
  if (only?.kind === 'shell' && !another && !leavesSandbox && call.exactCommands?.includes(only.command.trim()))
    return { kind: 'allow', reads };

  const allow = custom && !guest ? rulesFor(tool, rules.allow, call.resolve) : [];
  const unapproved = risks
    .filter((risk) => levelOf(risk) !== 'run')
    .filter(notAllowedBy(allow, effects, levelOf))
    .filter((risk) => guest || levelOf(risk) === 'always-ask' || !isGranted(risk, call, allow));
  const [first] = unapproved;
  if (!first) return { kind: 'allow', reads };
  const line = first.kind === 'command' ? shellAnalysisOf(effects) : undefined;
  const shown = (line && knownEffects(line)) || reasonFor(first);
  if (guest) return ask(reasonFor(first), {}, shown);
  return ask(
    reasonFor(first),
    levelOf(first) === 'always-ask'
      ? { ...siteOffer(unapproved), ...secretOffer(placement) }
      : offerFor(unapproved, call),
    shown,
  );
}

/** It is stored with a waiting call and compared as text, so its format must stay the same, the key `row` included. */
function reasonKeyOf(reason: Text, risks: Risk[]): string {
  return JSON.stringify([reason.en, risks.map(({ kind, ...rest }) => ({ row: kind, ...rest }))]);
}

/** The stricter of two verdicts on one call. */
export function stricter(a: Verdict, b: Verdict): Verdict {
  const rank = (verdict: Verdict): number => {
    if (verdict.kind !== 'ask') return verdict.kind === 'allow' ? 0 : 3;
    return Object.keys(verdict.offer).length > 0 ? 1 : 2;
  };
  return rank(b) > rank(a) ? b : a;
}

function isToolAllowed(tool: string, lists: PolicyInput['tools']): boolean {
  const has = (patterns: string[]): boolean => patterns.some((pattern) => matchesTool(pattern, tool));
  return !lists || (!has(lists.deny) && (!lists.allow || has([...lists.allow, 'find_tools'])));
}

function notAllowedBy(
  allow: Rule[],
  effects: AnalysedEffect[],
  levelOf: (risk: Risk) => Level,
): (risk: Risk) => boolean {
  const covered = rulesCoverCall(allow, effects);
  const wholeTool = allow.some(({ words }) => words.length === 0);
  const line = shellAnalysisOf(effects);
  // In `npm test; cat /etc/passwd` the rule for `npm test` says nothing about what `cat` reads.
  const allNamed = !line || wholeTool || rulesCoverLine(allow, { ...line, commands: line.commands.map(asMutating) });
  return (risk) => {
    if (risk.url && UNTRUSTED_URLS.includes(risk.kind)) return !rulesCoverUrl(allow, risk.url);
    if (!covered || NO_RULE_ALLOWS.includes(risk.kind) || risk.fullAccess?.mayRunProject) return true;
    if (risk.redirect) return !(wholeTool && levelOf(risk) === 'ask');
    // A rule about a path or a command cannot allow code that only claims to stay within it.
    if (risk.kind === 'background' || risk.kind === 'external') return !wholeTool;
    return risk.kind === 'read-outside' && !allNamed;
  };
}

function asMutating<Command>(command: Command): Command {
  return { ...command, readOnly: false };
}

function isGranted(risk: Risk, { tool, effects, grants }: PolicyInput, allow: Rule[]): boolean {
  if (grants.some((grant) => grant.kind === 'tool' && grant.tool === tool)) return true;
  const { kind, path, redirect } = risk;
  if (kind === 'read-outside')
    return grants.some((grant) => grant.kind === 'folder' && isWithin(path ?? '', grant.path));
  const line = shellAnalysisOf(effects);
  if (!line || redirect || (kind !== 'command' && kind !== 'write')) return false;
  const families = grants.flatMap((grant) => (grant.kind === 'command' ? [grant.family, ...(grant.more ?? [])] : []));
  return rulesCoverLine(allow, line, families);
}

function offerFor(unapproved: Risk[], { tool, effects }: PolicyInput): GrantOffer {
  if (unapproved.every(({ kind }) => kind === 'read-outside'))
    return { paths: unapproved.flatMap(({ path }) => path ?? []) };
  const line = shellAnalysisOf(effects);
  const families = [...new Set(line?.commands.filter(({ readOnly }) => !readOnly).map(({ family }) => family))];
  const named = families.filter((family) => family !== undefined);
  const fits = named.length === families.length && named.length > 0 && named.length <= MAX_FAMILIES;
  // A grant for some commands is offered only if it alone would have allowed this call.
  const enough = unapproved.every(({ kind, redirect }) => kind === 'command' || (kind === 'write' && !redirect));
  return { tool, commands: line?.plain && enough && fits ? named : undefined };
}

/** A grant for a site is offered only if it alone would have allowed this call. */
function siteOffer(unapproved: Risk[]): GrantOffer {
  const [site, another] = new Set(
    unapproved.map(({ kind, url }) => (url && UNTRUSTED_URLS.includes(kind) ? siteOf(new URL(url)) : '')),
  );
  return site && another === undefined ? { site } : {};
}

/** One file at a time, so that the button needs no list. */
function secretOffer(placement: Placement | undefined): GrantOffer {
  if (placement?.kind !== 'sandbox' || !placement.trusted) return {};
  const [path, another] = placement.shows;
  return path && !another ? { secret: { kind: 'secret', project: placement.project, path } } : {};
}

function denial(rule: Rule, { effects, exists }: PolicyInput): Text {
  const folder = folderHolding(rule, effects);
  const [text, shown] = [code(rule.text), code(tildePath(folder ?? ''))];
  return folder && exists(rule.path())
    ? t(
        `it takes in all of ${shown}, and the rule ${text} denies a part of that`,
        `涉及整个 ${shown}，而规则 ${text} 禁止访问其中一部分`,
      )
    : t(`the rule ${text} denies it`, `规则 ${text} 禁止这项操作`);
}

function ruleReason(list: 'ask' | 'maybe', { text }: Rule): Text {
  const rule = code(text);
  if (list === 'ask') return t(`the rule ${rule} asks for it`, `规则 ${rule} 要求先询问`);
  return t(`it cannot be checked against the deny rule ${rule}`, `无法确定它是否违反禁止规则 ${rule}`);
}
