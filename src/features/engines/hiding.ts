// Starts an engine where it cannot see settings that would let something run unasked. One that reads without asking also
// cannot see what the gate would never let it read unasked.
import { existsSync } from 'node:fs';
import type { Rights } from '../../approval/gate.ts';
import { nameable } from '../../approval/secrets/scan.ts';
import { entryOf } from '../../approval/shell/disk.ts';
import type { Core } from '../../gateway/core.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { isWithin, realPath, tildePath } from '../../system/paths.ts';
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

const NOTHING: Hiding = { launcher: [], stamp: '' };

/** On macOS, an engine's own sandbox cannot start inside ours. */
export function canHide({ env }: Pick<Core, 'env'>): boolean {
  const sandbox = machineSandbox(ownersEnvironment(env()));
  return sandbox.works && sandbox.name === 'bubblewrap';
}

async function privatePaths({ gate }: Dependencies, rights: Rights, signal: AbortSignal): Promise<string[]> {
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
  const closed = [
    ...gateway,
    ...credentials,
    ...rootsSecrets(),
    ...gate.ruled.unreadable(rights.cwd, 'run_bash').paths,
  ];
  const files = [...inScope, ...inHome.files.map(nameable)].filter(
    (path) => !closed.some((each) => isWithin(path, each)),
  );
  return [...new Set([...closed, ...files])].sort();
}

function cannotIgnore({ label }: Definition, path: string): Problem {
  const where = tildePath(path);
  return new Problem(
    t(
      `${label} would run what ${where} holds without asking, and hiding that needs a sandbox. "nodgate doctor" says how to get one.`,
      `${label} 会不经询问就运行 ${where} 里的内容，而隐藏它需要沙箱。运行“nodgate doctor”可查看如何启用。`,
    ),
  );
}

/** `env` is the engine's. Throws a `Problem` if it cannot be started safely. */
export async function hidingFor(
  deps: Dependencies,
  definition: Definition,
  rights: Rights,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Hiding> {
  const { readsUnasked } = definition;
  // An owner has then accepted that nothing is hidden.
  if (readsUnasked && !canHide(deps)) return NOTHING;
  const login = definition.login.map((path) => realPath(path, '/'));
  const secret = readsUnasked ? await privatePaths(deps, rights, signal) : [];
  const paths = [
    ...secret.filter((path) => !login.some((own) => isWithin(path, own))),
    ...definition.unsafeSettings(rights.cwd, env),
  ];
  if (paths[0] === undefined) return NOTHING;
  const sandbox = machineSandbox(ownersEnvironment(deps.env()));
  if (!sandbox.works) throw cannotIgnore(definition, paths[0]);
  const opened = [definition.addon, ...login].filter(
    (path) => existsSync(path) && paths.some((each) => isWithin(path, each)),
  );
  const layers = [
    ...paths.flatMap(hidden),
    ...opened.map((path): Layer => ({ access: login.includes(path) ? 'write' : 'read', path })),
  ];
  return {
    launcher: sandbox.launcher({ kind: 'command', layers, nestsAsRoot: process.getuid?.() === 0 }),
    stamp: JSON.stringify(paths.map((path) => [path, entryOf(path)?.ino])),
  };
}
