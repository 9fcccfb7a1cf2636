// The whole policy, as one pure function: allow, ask with a reason, or refuse with a reason.
import type { AgentConfig, Config, Mode } from '../config/schema.ts';
import { code } from '../i18n/markdown.ts';
import { joined, type Text, t } from '../i18n/text.ts';
import { isWithin, tildePath } from '../system/paths.ts';
import { type Act, type Concern, concernsOf, type Ground, type Row } from './concerns.ts';
import { type Level, levelIn, strictestFirst } from './modes.ts';
import { reasonFor } from './reasons.ts';
import {
  type Catch,
  catches,
  cover,
  coverAddress,
  coverLine,
  folderHolding,
  lineOf,
  namesTool,
  type Rule,
  rulesFor,
} from './rules.ts';
import { siteOf } from './sites.ts';

const OUTLETS: Row[] = ['made-up-address', 'link-over-limit'];
const READS: Row[] = [...OUTLETS, 'look', 'machine', 'read-outside', 'credentials', 'private-address'];
const NO_RULE_OPENS: Row[] = [
  'question',
  'consent',
  'plan',
  'widen',
  'automate',
  'credentials',
  'secret-write',
  'near-protected',
];
const WHILE_PLANNING: Row[] = [...READS, 'question', 'plan', 'delegate'];
const PLANNING = t('only reading is allowed until a plan is approved', '计划获得批准之前只能读取');
const NOT_UNATTENDED = t('an automation may leave nothing running', '自动任务不能留下后台进程');
const NOT_THIS_AGENTS = t('this agent may not use that tool', '当前助手无权使用这个工具');

/** What a button has allowed: a site for good, and the others for the rest of a session. */
export type Grant =
  | { kind: 'tool'; tool: string; covers?: Text }
  | { kind: 'command'; family: string }
  | { kind: 'folder'; path: string }
  | { kind: 'site'; host: string };

export interface Case extends Ground {
  tool: string;
  acts: Act[];
  mode: Mode;
  rules: Config['approval'];
  grants: readonly Grant[];
  /** Present in an automation's run. */
  exactCommands?: string[];
  /** The lists of the session's agent. */
  tools?: AgentConfig['tools'];
  /** It may only read, whatever the mode. */
  planning?: boolean;
  /** The real path of a rule's argument. */
  resolve(path: string): string;
  exists(path: string): boolean;
}

/** What may be allowed for the session besides. For a read out of scope, the paths that it reads. */
interface Offer {
  tool?: string;
  command?: string;
  paths?: string[];
  site?: string;
}

export type Verdict = {
  /** It changes nothing, so it may run beside its neighbours, and again after a crash. */
  reads: boolean;
  /** The credentials that it reads. If it runs, that was approved, so their values are not masked in its result. */
  reveals?: string[];
  /** It only looks, and at other programs' command lines or logs. */
  seesMachine?: boolean;
} & (
  | { kind: 'allow' }
  | { kind: 'refuse'; reason: Text }
  | {
      kind: 'ask';
      reason: Text;
      offer: Offer;
      /** It touches something out of scope, so even the way it fails must not be told unasked. */
      outside: boolean;
      /** All that the asking rests on. An approval holds only while this stays the same. */
      grounds: string;
    }
);

export function decide(call: Case): Verdict {
  const concerns = call.acts.flatMap((act) => concernsOf(act, call)).sort(strictestFirst);
  const verdict = verdictOn(concerns, call);
  const reveals = concerns.flatMap(({ row, path, namesOnly }) =>
    row === 'credentials' && path && !namesOnly ? path : [],
  );
  return {
    ...verdict,
    ...(reveals.length > 0 && { reveals }),
    ...(verdict.reads && lineOf(call.acts)?.seesMachine && { seesMachine: true }),
  };
}

function verdictOn(concerns: Concern[], call: Case): Verdict {
  const { tool, acts, rules } = call;
  const guest = call.guest !== undefined;
  const reads = concerns.every(({ row }) => READS.includes(row));
  const mode = guest ? 'ask' : call.mode === 'custom' ? rules.base : call.mode;
  const levelOf = (concern: Concern): Level => levelIn(mode, concern);
  const custom = call.mode === 'custom';
  const deny = rulesFor(tool, rules.deny, call.resolve);
  const caught = (rule: Rule): Catch => catches(rule, acts, call.exists);

  if (!isAmong(tool, call.tools)) return { kind: 'refuse', reads, reason: NOT_THIS_AGENTS };
  if (call.planning && concerns.some(({ row }) => !WHILE_PLANNING.includes(row)))
    return { kind: 'refuse', reads, reason: PLANNING };
  // A process that outlived its run would wake the session again, past a pause or a deletion.
  if (call.exactCommands && concerns.some(({ row }) => row === 'background'))
    return { kind: 'refuse', reads, reason: NOT_UNATTENDED };
  const denied = deny.find((rule) => caught(rule) === 'yes');
  if (denied) return { kind: 'refuse', reads, reason: denial(denied, call) };
  const barred = concerns.find((concern) => levelOf(concern) === 'refuse');
  if (barred) return { kind: 'refuse', reads, reason: reasonFor(barred) };

  const weighty = concerns.filter(({ row }) => row !== 'look');
  const outside = weighty.filter(({ row, path }) => path !== undefined && row !== 'write' && row !== 'widen');
  const ask = (reason: Text, offer: Offer = {}): Verdict => {
    return {
      kind: 'ask',
      reads,
      reason,
      offer,
      outside: outside.length > 0,
      grounds: JSON.stringify([reason.en, weighty]),
    };
  };
  // A rule must not hide a graver reason.
  const byRule = (reason: Text): Verdict =>
    ask(joined([reason, outside[0] && joined([t(', and ', '，而且'), reasonFor(outside[0])], '')], ''));
  const suspected = deny.find((rule) => caught(rule) === 'maybe');
  if (suspected) return byRule(ruleReason('maybe', suspected));
  const asked = custom && rulesFor(tool, rules.ask, call.resolve).find((rule) => caught(rule) !== 'no');
  if (asked) return byRule(ruleReason('ask', asked));

  // Only as it was shown: in the foreground, and with nothing added.
  const [only, another] = acts;
  if (only?.kind === 'shell' && !another && call.exactCommands?.includes(only.command.trim()))
    return { kind: 'allow', reads };

  const allow = custom && !guest ? rulesFor(tool, rules.allow, call.resolve) : [];
  const open = concerns
    .filter((concern) => levelOf(concern) !== 'run')
    .filter(notOpenedBy(allow, acts, levelOf))
    .filter((concern) => guest || levelOf(concern) === 'each' || !isGranted(concern, call, allow));
  const [first] = open;
  if (!first) return { kind: 'allow', reads };
  if (guest) return ask(reasonFor(first));
  return ask(reasonFor(first), levelOf(first) === 'each' ? siteOffer(open) : offerFor(open, call));
}

/** Of two verdicts on one call, the one that lets less through. */
export function stricter(a: Verdict, b: Verdict): Verdict {
  const rank = (verdict: Verdict): number => {
    if (verdict.kind !== 'ask') return verdict.kind === 'allow' ? 0 : 3;
    return Object.keys(verdict.offer).length > 0 ? 1 : 2;
  };
  return rank(b) > rank(a) ? b : a;
}

function isAmong(tool: string, lists: Case['tools']): boolean {
  const has = (patterns: string[]): boolean => patterns.some((pattern) => namesTool(pattern, tool));
  return !lists || (!has(lists.deny) && (!lists.allow || has([...lists.allow, 'find_tools'])));
}

function notOpenedBy(allow: Rule[], acts: Act[], levelOf: (concern: Concern) => Level): (concern: Concern) => boolean {
  const covered = cover(allow, acts);
  const wholeTool = allow.some(({ words }) => words.length === 0);
  const line = lineOf(acts);
  // In `npm test; cat /etc/passwd` the rule for `npm test` says nothing about what `cat` reads.
  const allNamed = !line || wholeTool || coverLine(allow, { ...line, commands: line.commands.map(asCommand) });
  return (concern) => {
    if (concern.url && OUTLETS.includes(concern.row)) return !coverAddress(allow, concern.url);
    if (!covered || NO_RULE_OPENS.includes(concern.row)) return true;
    if (concern.redirect) return !(wholeTool && levelOf(concern) === 'ask');
    // A rule about a path or a command must not open code that merely says it keeps to them.
    if (concern.row === 'background' || concern.row === 'external') return !wholeTool;
    return concern.row === 'read-outside' && !allNamed;
  };
}

function asCommand<Command>(command: Command): Command {
  return { ...command, readOnly: false };
}

function isGranted(concern: Concern, { tool, acts, grants }: Case, allow: Rule[]): boolean {
  if (grants.some((grant) => grant.kind === 'tool' && grant.tool === tool)) return true;
  const { row, path, redirect } = concern;
  if (row === 'read-outside')
    return grants.some((grant) => grant.kind === 'folder' && isWithin(path ?? '', grant.path));
  const line = lineOf(acts);
  if (!line || redirect || (row !== 'command' && row !== 'write')) return false;
  const families = grants.flatMap((grant) => (grant.kind === 'command' ? grant.family : []));
  return coverLine(allow, line, families);
}

function offerFor(open: Concern[], { tool, acts }: Case): Offer {
  if (open.every(({ row }) => row === 'read-outside')) return { paths: open.flatMap(({ path }) => path ?? []) };
  const line = lineOf(acts);
  const families = new Set(line?.commands.filter(({ readOnly }) => !readOnly).map(({ family }) => family));
  // The narrow button is offered only if it alone would have let this call through.
  const enough = open.every(({ row, redirect }) => row === 'command' || (row === 'write' && !redirect));
  return { tool, command: line?.plain && enough && families.size === 1 ? [...families][0] : undefined };
}

/** Offered only if it alone would have let this call through. */
function siteOffer(open: Concern[]): Offer {
  const [site, another] = new Set(
    open.map(({ row, url }) => (url && OUTLETS.includes(row) ? siteOf(new URL(url)) : '')),
  );
  return site && another === undefined ? { site } : {};
}

function denial(rule: Rule, { acts, exists }: Case): Text {
  const folder = folderHolding(rule, acts);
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
