// An engine that reads without asking is started where it cannot see what the gate would never let it read unasked.
import { existsSync } from 'node:fs';
import type { Rights } from '../../approval/gate.ts';
import { nameable } from '../../approval/secrets/scan.ts';
import { entryOf } from '../../approval/shell/disk.ts';
import type { Core } from '../../gateway/core.ts';
import { isWithin, realPath } from '../../system/paths.ts';
import { hidden, rootsSecrets } from '../../system/sandbox/layers.ts';
import type { Layer } from '../../system/sandbox/policy.ts';
import { machineSandbox } from '../../system/sandbox/probe.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import type { Definition } from './definitions.ts';

/** The session's folders are searched whole. Of the rest of the home, this many entries are, nearest first. */
const MAX_HOME_ENTRIES = 200_000;

type Dependencies = Pick<Core, 'gate' | 'env'>;

export interface Hiding {
  /** The words that go before the engine's own. */
  launcher: string[];
  /** Changes when a hidden file is added or replaced. A running engine would see that one. */
  stamp: string;
}

/** On macOS, an engine's own sandbox cannot start inside ours. */
export function canHide({ env }: Pick<Core, 'env'>): boolean {
  const sandbox = machineSandbox(ownersEnvironment(env()));
  return sandbox.works && sandbox.name === 'bubblewrap';
}

export async function hidingFor(
  { gate, env }: Dependencies,
  definition: Definition,
  rights: Rights,
  signal: AbortSignal,
): Promise<Hiding> {
  const sandbox = machineSandbox(ownersEnvironment(env()));
  if (!sandbox.works) throw new Error(sandbox.problem.en);
  const { userHome, gateway, credentials } = gate.privatePaths();
  const inScope = await gate.secretsIn(
    rights.scope.map(({ path }) => path),
    rights,
    signal,
  );
  const inHome = await gate.secrets.findAll([userHome], signal, {
    maxEntries: MAX_HOME_ENTRIES,
    skipsDependencies: true,
  });
  const login = definition.login.map((path) => realPath(path, '/'));
  const closed = [
    ...gateway,
    ...credentials,
    ...rootsSecrets(),
    ...gate.ruled.unreadable(rights.cwd, 'run_bash').paths,
  ];
  const files = [...inScope, ...inHome.files.map(nameable)].filter(
    (path) => !closed.some((each) => isWithin(path, each)),
  );
  const paths = [...new Set([...closed, ...files])].filter((path) => !login.some((own) => isWithin(path, own))).sort();
  const opened = [definition.addon, ...login].filter(
    (path) => existsSync(path) && paths.some((each) => isWithin(path, each)),
  );
  const layers = [
    ...paths.flatMap(hidden),
    ...opened.map((path): Layer => ({ access: login.includes(path) ? 'write' : 'read', path })),
  ];
  return {
    launcher: sandbox.launcher({ kind: 'command', layers }),
    stamp: JSON.stringify(paths.map((path) => [path, entryOf(path)?.ino])),
  };
}
