// Classifies what a call would do into risks. `modes.ts` says what each mode does about each kind of risk. Pure.
import { sep } from 'node:path';
import { isWithin } from '../system/paths.ts';
import type { Effect, Fetch } from '../tools/contract.ts';
import type { AddressSource } from './address-sources.ts';
import type { Read, ShellAnalysis } from './shell/analysis.ts';
import { isCredential, isGatewayPath, isHidden, isWithinAnyCase, type SpecialPaths } from './special-paths.ts';

/** `reasons.ts` describes each kind. The values are stored (see `reasonKeyOf`), so do not rename them. */
export type RiskKind =
  | 'read'
  | 'machine'
  | 'write'
  | 'command'
  | 'background'
  | 'external'
  | 'delegate'
  | 'halt'
  | 'halt-other'
  | 'script'
  | 'script-network'
  | 'install'
  | 'control'
  | 'consent'
  | 'private-address'
  | 'gateway-port'
  | 'made-up-address'
  | 'link-over-limit'
  | 'plan'
  | 'settings'
  | 'send'
  | 'save'
  | 'automate'
  | 'read-outside'
  | 'write-outside'
  | 'runs-later'
  | 'near-protected'
  | 'credentials'
  | 'secret-write'
  | 'widen'
  | 'full-access'
  | 'show-secret'
  | 'question'
  | 'protected'
  | 'read-only'
  | 'gateway-home';

export interface Risk {
  kind: RiskKind;
  path?: string;
  url?: string;
  /** A shell redirect, which is a write of its own. */
  redirect?: boolean;
  /** It sees file names and sizes, but no content. */
  namesOnly?: boolean;
  /** The folder may hold a secret file, and was too big to check. */
  maybe?: boolean;
  isWatch?: boolean;
  fullAccess?: {
    /** The commands that cannot work in the sandbox. */
    needs: string[];
    hooks: string[];
    /** It may run files that were changed with no card, so no rule allows it. */
    mayRunProject: boolean;
    sandboxWorks: boolean;
    unconfined?: boolean;
  };
}

export interface ScopeFolder {
  path: string;
  readOnly: boolean;
}

/** An effect. For a command line, it includes the result of the shell analysis. */
export type AnalysedEffect =
  | Exclude<Effect, { kind: 'shell' }>
  | { kind: 'shell'; command: string; analysis: ShellAnalysis; unconfined?: boolean };

export interface RiskContext {
  scope: ScopeFolder[];
  specialPaths: SpecialPaths;
  isSecret(path: string): boolean;
  /** The name of the guest, once one has spoken in the session. */
  guest?: string;
  /** Where a public address came from. Without this, each counts as made up. */
  sourceOf?(fetch: Fetch): AddressSource;
}

const RISK_BY_REACH = { private: 'private-address', gateway: 'gateway-port' } as const;
const RISK_BY_SOURCE = {
  given: 'read',
  link: 'read',
  'link-over-limit': 'link-over-limit',
  'made-up': 'made-up-address',
} as const;

export function risksOf(effect: AnalysedEffect, context: RiskContext): Risk[] {
  switch (effect.kind) {
    case 'read':
      return [{ kind: readRisk(effect, context), path: effect.path }];
    case 'write':
      return [{ kind: writeRisk(effect.path, context), path: effect.path }];
    case 'secret':
      return [{ kind: 'credentials', path: effect.path, maybe: effect.maybe }];
    case 'widen':
      return [{ kind: isProtected(effect.path, context.specialPaths) ? 'protected' : 'widen', path: effect.path }];
    case 'show-secret':
      return [
        { kind: isProtected(effect.path, context.specialPaths) ? 'protected' : 'show-secret', path: effect.path },
      ];
    // It matters only where commands are contained.
    case 'full-access':
      return [];
    case 'fetch':
      return [
        {
          kind:
            effect.reach === 'public'
              ? RISK_BY_SOURCE[context.sourceOf?.(effect) ?? 'made-up']
              : RISK_BY_REACH[effect.reach],
          url: effect.url,
        },
      ];
    case 'script':
      // Even in the sandbox it sees the system's files and settings.
      return [{ kind: effect.network ? 'script-network' : 'script' }, ...machineRisks(context)];
    case 'shell': {
      const { plain, commands, reads, writes, seesMachine } = effect.analysis;
      return [
        { kind: plain && commands.every(({ readOnly }) => readOnly) ? 'read' : 'command' },
        ...(seesMachine ? machineRisks(context) : []),
        ...reads
          .filter(({ systemFact }) => !systemFact)
          .map((read) => ({ kind: readRisk(read, context), path: read.path, namesOnly: read.namesOnly })),
        ...writes.map(({ path, redirect, into }) => ({ kind: writeRisk(path, context, into), path, redirect })),
      ];
    }
    case 'automate':
      return [effect];
    case 'machine':
      return machineRisks(context);
    default:
      return [{ kind: effect.kind }];
  }
}

/** Information about the computer itself is a risk only if a guest would see it. */
function machineRisks({ guest }: RiskContext): Risk[] {
  return guest === undefined ? [] : [{ kind: 'machine' }];
}

export function isProtected(path: string, specialPaths: SpecialPaths): boolean {
  return path.toLowerCase().split(sep).includes('.git') || isHidden(path, specialPaths);
}

function holdsGateway(folder: string, specialPaths: SpecialPaths): boolean {
  return specialPaths.gateway.some((special) => isWithinAnyCase(special, folder));
}

function holdsCredentials(folder: string, specialPaths: SpecialPaths): boolean {
  return (
    folder === '/proc' || specialPaths.credentials.some(({ path, exists }) => exists && isWithinAnyCase(path, folder))
  );
}

function readRisk(
  read: Partial<Read> & { path: string; isOwnOutput?: true },
  { scope, specialPaths, isSecret }: RiskContext,
): RiskKind {
  const { path, recursive, namesOnly } = read;
  const holdsHome = recursive && holdsGateway(path, specialPaths);
  // `du ~` sees the names in the gateway's home but no content, so it only asks. `grep -r ~` is refused.
  if (isGatewayPath(path, specialPaths) || (holdsHome && !namesOnly)) return 'gateway-home';
  if (holdsHome || isCredential(path, specialPaths) || (recursive && holdsCredentials(path, specialPaths)))
    return 'credentials';
  if (!namesOnly && isSecret(path)) return 'credentials';
  return read.isOwnOutput || scope.some((folder) => isWithin(path, folder.path)) ? 'read' : 'read-outside';
}

function writeRisk(path: string, { scope, specialPaths, isSecret }: RiskContext, into = false): RiskKind {
  // Removing or moving a folder affects all that it holds. Unpacking into it only might, so that asks instead.
  const holdsProtected = holdsGateway(path, specialPaths) || holdsCredentials(path, specialPaths);
  if (isProtected(path, specialPaths) || (holdsProtected && !into)) return 'protected';
  const holdsReadOnly = scope.some((folder) => folder.readOnly && isWithinAnyCase(folder.path, path));
  if (holdsReadOnly && !into) return 'read-only';
  const [nearest] = scope
    .filter((folder) => (folder.readOnly ? isWithinAnyCase : isWithin)(path, folder.path))
    .sort((a, b) => b.path.length - a.path.length || Number(b.readOnly) - Number(a.readOnly));
  if (nearest?.readOnly) return 'read-only';
  if (holdsProtected || holdsReadOnly) return 'near-protected';
  // An edit reveals whether the file contains a text, and a move can give it a name that is not seen as secret.
  if (isSecret(path)) return 'secret-write';
  if (specialPaths.runsLater().some((special) => isWithinAnyCase(path, special.path))) return 'runs-later';
  return nearest ? 'write' : 'write-outside';
}
