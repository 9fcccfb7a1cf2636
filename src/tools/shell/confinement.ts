// With `sandbox.commands`, a command can use the machine, but cannot see the gateway's home or change credentials.
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { isWithin } from '../../system/paths.ts';
import { hidden, pinned } from '../../system/sandbox/layers.ts';
import type { Layer } from '../../system/sandbox/policy.ts';
import { machineSandbox } from '../../system/sandbox/probe.ts';
import { ownersEnvironment } from './environment.ts';

/** Real paths. Only the credentials are sure to exist. */
export interface PrivatePaths {
  userHome: string;
  gateway: string[];
  credentials: string[];
}

interface Dependencies {
  isOn(): boolean;
  privatePaths(): PrivatePaths;
  env(): NodeJS.ProcessEnv;
}

/**
 * Returns the arguments that start a command in the sandbox, with one folder left `writable`. Throws if a sandbox is
 * required and none works.
 */
export type Confine = (writable?: string) => string[];

export function sandboxRequired(problem: Text): Problem {
  return new Problem(
    t(
      `Not run: sandbox.commands is on, but there is no sandbox for this. ${problem.en} Or an owner can turn sandbox.commands off in the config.`,
      `未运行：已开启 sandbox.commands，但没有可用的沙箱。${problem.zh}也可由所有者在配置中关闭 sandbox.commands。`,
    ),
  );
}

export function confinement({ isOn, privatePaths, env }: Dependencies): Confine {
  return (writable) => {
    if (!isOn()) return [];
    const sandbox = machineSandbox(ownersEnvironment(env()));
    if (!sandbox.works) throw sandboxRequired(sandbox.problem);
    const { userHome, gateway, credentials } = privatePaths();
    const guarded = [...credentials.map((path): Layer => ({ access: 'read', path })), ...gateway.flatMap(hidden)];
    const pins = guarded
      .flatMap(({ path }) => pinned(path, userHome))
      .filter((pin) => !guarded.some(({ path }) => isWithin(pin.path, path)));
    const opened: Layer[] = writable ? [{ access: 'write', path: writable }] : [];
    return sandbox.launcher({ kind: 'command', layers: [...pins, ...guarded, ...opened] });
  };
}
