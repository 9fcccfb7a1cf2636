// In a trusted project a command is contained, not judged by its text. This says where a call runs, and which of its
// risks the sandbox and the checkpoint answer for. Pure.

import { dirname, join } from 'node:path';
import { isWithin } from '../system/paths.ts';
import type { SandboxOrder } from '../tools/contract.ts';
import type { AnalysedEffect, Risk } from './risks.ts';
import { shellAnalysisOf } from './rules.ts';
import type { Read, ShellAnalysis } from './shell/analysis.ts';
import { asksVersion, gitSubcommandsIn, hostCommandsIn, looksAtMachine, onlyHostCommands } from './shell/host-needs.ts';

/** A session whose commands run in the sandbox of this project. */
export interface Containment {
  project: string;
  /** What is contained needs no card. An automation's commands are contained, but not trusted. */
  trusted: boolean;
  /** Without trust, the hosts that its commands reach unasked. */
  sites?: string[];
}

export interface ContainmentFacts extends Containment {
  sandboxWorks: boolean;
  /** A sandboxed command is running, and can change a file between a check and its use. */
  sandboxIsBusy: boolean;
  /** The secret files that an owner has shown to the project's commands. */
  shownSecrets: string[];
  /** Whether it is one of the system's paths or a toolchain's, which the sandbox can read. */
  isSystem(path: string): boolean;
  runsByItself(path: string): boolean;
  isInOtherRepository(path: string): boolean;
  /** Whether it is a secret file, as opposed to a protected credential or a folder. */
  canBeShown(path: string): boolean;
  isTooBigToHold(path: string): boolean;
}

export interface ContainedCall {
  tool: string;
  effects: AnalysedEffect[];
  /** The session's own folder. */
  folder: string;
  containment?: ContainmentFacts;
  exists(path: string): boolean;
  /** The git hooks that the line will run. */
  hooksOf(line: ShellAnalysis): string[];
}

/** Where a command runs, if that needs saying. */
export type Placement = ({ kind: 'sandbox' } & SandboxOrder) | { kind: 'full-access'; hooks: string[] };

export interface Contained {
  risks: Risk[];
  /** Those of `risks` that need no card. */
  covered: Risk[];
  placement?: Placement;
}

const HARMLESS: Risk['kind'][] = ['read', 'machine', 'command', 'background'];

function guardAutoRun(risks: Risk[], { project, runsByItself }: ContainmentFacts): Risk[] {
  return risks.map((risk) => {
    const { kind, path = '' } = risk;
    return kind === 'write' && isWithin(path, project) && runsByItself(path) ? { ...risk, kind: 'runs-later' } : risk;
  });
}

function containEdit(given: Risk[], { folder }: ContainedCall, facts: ContainmentFacts): Contained {
  if (!facts.trusted) return { risks: given, covered: [] };
  const risks = guardAutoRun(given, facts);
  const isCovered = ({ kind, path = '' }: Risk): boolean =>
    kind === 'write' && (isWithin(path, facts.project) || isWithin(path, folder)) && !facts.isTooBigToHold(path);
  return { risks, covered: facts.sandboxWorks ? risks.filter(isCovered) : [] };
}

/** What the risk amounts to in the sandbox. Nothing if the sandbox would block it. */
function inSandbox(risk: Risk, isReadOnly: boolean, call: ContainedCall, facts: ContainmentFacts): Risk | undefined {
  const { kind, path = '' } = risk;
  // Each command has an empty /tmp of its own.
  const isScratch = (): boolean => dirname(path) === '/tmp' && !call.exists(path);
  if (HARMLESS.includes(kind)) return risk;
  if (kind === 'write')
    return isWithin(path, facts.project) || isWithin(path, join(call.folder, 'tmp')) ? risk : undefined;
  if (kind === 'write-outside') return isScratch() ? { kind: 'command' } : undefined;
  if (kind === 'read-outside')
    return facts.isSystem(path) || (!isReadOnly && isScratch()) ? { kind: 'read' } : undefined;
  if (kind !== 'credentials' || isReadOnly) return undefined;
  if (facts.shownSecrets.includes(path)) return { kind: 'read' };
  // It still asks, but needs no full access: the sandbox can show one file.
  return isWithin(path, facts.project) && facts.canBeShown(path) ? risk : undefined;
}

/**
 * Whether a read-only line is left to the usual policy, outside the sandbox: `ps` would see only the sandbox, and a
 * file out of scope is not in it. It must depend on nothing that an unasked command can change.
 */
function readsOutside(
  line: ShellAnalysis,
  isBlocked: boolean,
  { folder }: ContainedCall,
  facts: ContainmentFacts,
): boolean {
  const isChangeable = ({ path }: Read): boolean => isWithin(path, facts.project) || isWithin(path, folder);
  if (asksVersion(line)) return false;
  if (isBlocked) return !(facts.sandboxIsBusy && line.reads.some(isChangeable));
  return looksAtMachine(line) && line.reads.every(({ path, systemFact }) => systemFact || facts.isSystem(path));
}

function containCommand(given: Risk[], line: ShellAnalysis, call: ContainedCall, facts: ContainmentFacts): Contained {
  const { project, trusted, sites, sandboxIsBusy } = facts;
  const unconfined = call.effects.some((effect) => effect.kind === 'shell' && effect.unconfined);
  const sandboxWorks = facts.sandboxWorks && !unconfined;
  const isAskedFor = call.effects.some(({ kind }) => kind === 'full-access');
  const isReadOnly = !given.some(({ kind }) => kind === 'command' || kind === 'background') && line.writes.length === 0;
  const risks = guardAutoRun(given, facts);
  const inside = risks.map((risk) => inSandbox(risk, isReadOnly, call, facts));
  const blocked = risks.find((_, index) => !inside[index]);
  const seesMachine = looksAtMachine(line);
  if (isReadOnly && (!sandboxWorks || (!isAskedFor && readsOutside(line, blocked !== undefined, call, facts))))
    return { risks: given, covered: [] };

  const needs = hostCommandsIn(line);
  if (isAskedFor || blocked || needs.length > 0 || !sandboxWorks) {
    const hooks = call.hooksOf(line);
    // A command may have made that other repository, and its config can name programs.
    const mayRunProject =
      hooks.length > 0 ||
      !onlyHostCommands(line) ||
      (gitSubcommandsIn(line).length > 0 && line.reads.some(({ path }) => facts.isInOtherRepository(path)));
    const fullAccess: Risk = {
      kind: 'full-access',
      path: blocked?.path,
      fullAccess: { needs, hooks, mayRunProject, sandboxWorks, ...(unconfined && { unconfined }) },
    };
    return { risks: [...risks, fullAccess], covered: [], placement: { kind: 'full-access', hooks } };
  }
  // To screen a line, the gateway itself runs git in the project, and then trusts what it saw.
  const hidesSecrets = !isReadOnly || (sandboxIsBusy && line.indirectReads.length > 0);
  const contained = inside.filter((risk) => !!risk);
  const shows = [...new Set(contained.flatMap(({ kind, path }) => (kind === 'credentials' && path) || []))];
  return {
    risks: contained,
    covered: trusted ? contained.filter(({ kind }) => kind !== 'credentials') : [],
    placement: {
      kind: 'sandbox',
      project,
      trusted,
      sites,
      reads: isReadOnly,
      hidesSecrets,
      shows,
      looksAtMachine: seesMachine,
    },
  };
}

export function contain(risks: Risk[], call: ContainedCall): Contained {
  const { tool, effects, containment } = call;
  const line = shellAnalysisOf(effects);
  if (containment && !line) return containEdit(risks, call, containment);
  if (containment && line && tool === 'run_bash') return containCommand(risks, line, call, containment);
  const isAskedFor = line && effects.some(({ kind }) => kind === 'full-access');
  return { risks, covered: [], ...(isAskedFor && { placement: { kind: 'full-access', hooks: call.hooksOf(line) } }) };
}
