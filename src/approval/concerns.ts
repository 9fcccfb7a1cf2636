// Sorts what a call would do into the rows of the mode table. Pure.
import { sep } from 'node:path';
import { isWithin } from '../system/paths.ts';
import type { Effect, Fetch } from '../tools/contract.ts';
import type { AddressSource } from './address-sources.ts';
import { isCredential, isGateways, isHidden, type Places, touches } from './places.ts';
import type { Read, ShellAnalysis } from './shell/analysis.ts';

export type Row =
  | 'look'
  | 'machine'
  | 'write'
  | 'command'
  | 'background'
  | 'external'
  | 'delegate'
  | 'halt'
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
  | 'question'
  | 'protected'
  | 'read-only'
  | 'gateway-home';

export interface Concern {
  row: Row;
  path?: string;
  url?: string;
  /** A shell redirect, which is a write of its own. */
  redirect?: boolean;
  namesOnly?: boolean;
  maybe?: boolean;
}

export interface ScopeFolder {
  path: string;
  readOnly: boolean;
}

/** An effect, with a command line already taken apart. */
export type Act = Exclude<Effect, { kind: 'shell' }> | { kind: 'shell'; command: string; line: ShellAnalysis };

export interface Ground {
  scope: ScopeFolder[];
  places: Places;
  isSecret(path: string): boolean;
  /** The name of the guest, once one has spoken in the session. */
  guest?: string;
  /** Where a public address came from. Without this, each counts as made up. */
  sourceOf?(step: Fetch): AddressSource;
}

const REACHES = { private: 'private-address', gateway: 'gateway-port' } as const;
const SOURCES = {
  given: 'look',
  link: 'look',
  'link-over-limit': 'link-over-limit',
  'made-up': 'made-up-address',
} as const;

export function concernsOf(act: Act, ground: Ground): Concern[] {
  switch (act.kind) {
    case 'read':
      return [{ row: readRow(act, ground), path: act.path }];
    case 'write':
      return [{ row: writeRow(act.path, ground), path: act.path }];
    case 'secret':
      return [{ row: 'credentials', path: act.path, maybe: act.maybe }];
    case 'widen':
      return [{ row: isProtected(act.path, ground.places) ? 'protected' : 'widen', path: act.path }];
    case 'fetch':
      return [
        {
          row: act.reach === 'public' ? SOURCES[ground.sourceOf?.(act) ?? 'made-up'] : REACHES[act.reach],
          url: act.url,
        },
      ];
    case 'script':
      // Even in the sandbox it sees the system's files and settings.
      return [{ row: act.network ? 'script-network' : 'script' }, ...forGuest(ground)];
    case 'shell': {
      const { plain, commands, reads, writes, seesMachine } = act.line;
      return [
        { row: plain && commands.every(({ readOnly }) => readOnly) ? 'look' : 'command' },
        ...(seesMachine ? forGuest(ground) : []),
        ...reads.map((read) => ({ row: readRow(read, ground), path: read.path, namesOnly: read.namesOnly })),
        ...writes.map(({ path, redirect, into }) => ({ row: writeRow(path, ground, into), path, redirect })),
      ];
    }
    case 'machine':
      return forGuest(ground);
    default:
      return [{ row: act.kind }];
  }
}

/** A look at the computer itself matters only where a guest would hear of it. */
function forGuest({ guest }: Ground): Concern[] {
  return guest === undefined ? [] : [{ row: 'machine' }];
}

export function isProtected(path: string, places: Places): boolean {
  return path.toLowerCase().split(sep).includes('.git') || isHidden(path, places);
}

function holdsGateway(folder: string, places: Places): boolean {
  return places.gateway.some((place) => touches(place, folder));
}

function holdsCredentials(folder: string, places: Places): boolean {
  return folder === '/proc' || places.credentials.some(({ path, exists }) => exists && touches(path, folder));
}

function readRow(read: Partial<Read> & { path: string }, { scope, places, isSecret }: Ground): Row {
  const { path, recursive, namesOnly } = read;
  const holdsHome = recursive && holdsGateway(path, places);
  // `du ~` sees the names in the gateway's home but nothing in them, so it may ask where `grep -r` is refused.
  if (isGateways(path, places) || (holdsHome && !namesOnly)) return 'gateway-home';
  if (holdsHome || isCredential(path, places) || (recursive && holdsCredentials(path, places))) return 'credentials';
  if (!namesOnly && isSecret(path)) return 'credentials';
  return scope.some((folder) => isWithin(path, folder.path)) ? 'look' : 'read-outside';
}

function writeRow(path: string, { scope, places, isSecret }: Ground, into = false): Row {
  // Removing or moving a folder takes along what it holds. Unpacking there only might reach it.
  const holdsProtected = holdsGateway(path, places) || holdsCredentials(path, places);
  if (isProtected(path, places) || (holdsProtected && !into)) return 'protected';
  const holdsReadOnly = scope.some((folder) => folder.readOnly && touches(folder.path, path));
  if (holdsReadOnly && !into) return 'read-only';
  const [nearest] = scope
    .filter((folder) => (folder.readOnly ? touches : isWithin)(path, folder.path))
    .sort((a, b) => b.path.length - a.path.length || Number(b.readOnly) - Number(a.readOnly));
  if (nearest?.readOnly) return 'read-only';
  if (holdsProtected || holdsReadOnly) return 'near-protected';
  // An edit tells whether the file holds a text, and a move takes it out from under its name.
  if (isSecret(path)) return 'secret-write';
  if (places.runsLater().some((place) => touches(path, place.path))) return 'runs-later';
  return nearest ? 'write' : 'write-outside';
}
