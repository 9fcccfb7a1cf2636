// In a trusted project a command is contained, not judged by its text. This says where a call runs, and which of its
// risks the sandbox and the checkpoint answer for. Pure.

import { dirname, join } from 'node:path';
import { isWithin } from '../system/paths.ts';
import type { SandboxOrder } from '../tools/contract.ts';
import type { AnalysedEffect, Risk } from './risks.ts';
import { shellAnalysisOf } from './rules.ts';
import type { ShellAnalysis } from './shell/analysis.ts';
import { hostCommandsIn, looksAtMachine, onlyHostCommands } from './shell/host-needs.ts';

/** A session whose commands run in the sandbox of this project. */
export interface Containment {
  project: string;
  /** What is contained needs no card. An automation's commands are contained, but not trusted. */
  trusted: boolean;
}

export interface ContainmentFacts extends Containment {
  sandboxWorks: boolean;
  /** The secret files that an owner has shown to the project's commands. */
  shownSecrets: string[];
  /** Whether it is one of the system's paths or a toolchain's, which the sandbox can read. */
  isSystem(path: string): boolean;
  runsByItself(path: string): boolean;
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
  return kind === 'credentials' && !isReadOnly && facts.shownSecrets.includes(path) ? { kind: 'read' } : undefined;
}

function containCommand(given: Risk[], line: ShellAnalysis, call: ContainedCall, facts: ContainmentFacts): Contained {
  const { project, trusted, sandboxWorks } = facts;
  const isAskedFor = call.effects.some(({ kind }) => kind === 'full-access');
  const isReadOnly = !given.some(({ kind }) => kind === 'command' || kind === 'background') && line.writes.length === 0;
  const risks = guardAutoRun(given, facts);
  const inside = risks.map((risk) => inSandbox(risk, isReadOnly, call, facts));
  const blocked = risks.find((_, index) => !inside[index]);
  const seesMachine = looksAtMachine(line);
  if (isReadOnly) {
    // The sandbox has processes and a network of its own, so `ps` must run outside, as it does without trust. It must
    // not if it reads the project too, where a running process could swap a checked folder for a link.
    const needsMachine = seesMachine && !line.reads.some(({ path }) => isWithin(path, project));
    if (!sandboxWorks || (!isAskedFor && (blocked || needsMachine))) return { risks: given, covered: [] };
  }

  const needs = hostCommandsIn(line);
  if (isAskedFor || blocked || needs.length > 0 || !sandboxWorks) {
    const hooks = call.hooksOf(line);
    const mayRunProject = hooks.length > 0 || !onlyHostCommands(line);
    const fullAccess: Risk = {
      kind: 'full-access',
      path: blocked?.path,
      fullAccess: { needs, hooks, mayRunProject, sandboxWorks },
    };
    return { risks: [...risks, fullAccess], covered: [], placement: { kind: 'full-access', hooks } };
  }
  const contained = inside.filter((risk) => !!risk);
  return {
    risks: contained,
    covered: trusted ? contained : [],
    placement: { kind: 'sandbox', project, trusted, reads: isReadOnly, looksAtMachine: seesMachine },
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
