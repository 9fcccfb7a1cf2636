// Finds out whether this machine has a sandbox that works, by running a program in it.
import { spawnSync } from 'node:child_process';
import { homedir, tmpdir } from 'node:os';
import { clipped } from '../../i18n/format.ts';
import { type Text, t } from '../../i18n/text.ts';
import { findProgram } from '../programs.ts';
import { bubblewrap } from './bubblewrap.ts';
import { system } from './layers.ts';
import type { SandboxPolicy } from './policy.ts';
import { seatbelt } from './seatbelt.ts';
import { socketFilter } from './seccomp.ts';

export interface WorkingSandbox {
  works: true;
  name: 'bubblewrap' | 'Seatbelt';
  /** The words to put before a program's own. */
  launcher(policy: SandboxPolicy): string[];
}

/** `problem` is plain text, with the cause and the fix. */
export type Sandbox = WorkingSandbox | { works: false; problem: Text };

const NOT_INSTALLED = t(
  'bubblewrap is not installed. Install it (sudo apt install bubblewrap), then restart Nodgate.',
  '未安装 bubblewrap。请先安装（sudo apt install bubblewrap），再重启 Nodgate。',
);
const UNSUPPORTED = t('Nodgate has no sandbox for this kind of computer.', 'Nodgate 的沙箱不支持这类电脑。');
const NAMESPACES = t(
  'Allow it user namespaces (on Ubuntu, with an AppArmor profile: see docs/abilities/sandbox.md), then restart Nodgate.',
  '请允许它使用用户命名空间（Ubuntu 上需添加 AppArmor 配置，见 docs/abilities/sandbox.md），再重启 Nodgate。',
);
const NESTED = t('Start Nodgate outside any other sandbox.', '请在其他沙箱之外启动 Nodgate。');

function candidate(env: NodeJS.ProcessEnv): Sandbox {
  if (process.platform === 'darwin') {
    return { works: true, name: 'Seatbelt', launcher: (policy) => seatbelt('/usr/bin/sandbox-exec', policy) };
  }
  const [filter, looserFilter] = [socketFilter(process.arch), socketFilter(process.arch, false)];
  if (process.platform !== 'linux' || !filter || !looserFilter) return { works: false, problem: UNSUPPORTED };
  const program = findProgram(['bwrap'], env);
  if (!program) return { works: false, problem: NOT_INSTALLED };
  return {
    works: true,
    name: 'bubblewrap',
    launcher: (policy) => bubblewrap(program, policy, policy.kind === 'project' ? looserFilter : filter),
  };
}

/** Blocks for a few milliseconds, since a tool's plan depends on the answer and cannot wait. */
export function probeSandbox(env: NodeJS.ProcessEnv): Sandbox {
  const sandbox = candidate(env);
  if (!sandbox.works) return sandbox;
  const policy: SandboxPolicy = {
    kind: 'script',
    layers: system(homedir()),
    network: false,
    cwd: '/',
    sharedMemory: tmpdir(),
  };
  const [program = '', ...args] = [...sandbox.launcher(policy), '/bin/sh', '-c', ':'];
  const { status, stderr, error } = spawnSync(program, args, {
    cwd: '/',
    env: { PATH: env.PATH },
    encoding: 'utf8',
    timeout: 10_000,
  });
  if (status === 0) return sandbox;
  const said = clipped(stderr?.trim() || error?.message || String(status), 160);
  const fix = sandbox.name === 'bubblewrap' ? NAMESPACES : NESTED;
  return {
    works: false,
    problem: t(`${sandbox.name} cannot start (${said}). ${fix.en}`, `${sandbox.name} 无法启动（${said}）。${fix.zh}`),
  };
}

let probed: Sandbox | undefined;

/** Probes on first use only. */
export function machineSandbox(env: NodeJS.ProcessEnv): Sandbox {
  probed ??= probeSandbox(env);
  return probed;
}

/** Whether a probe has found that there is none. Never probes. */
export function isSandboxKnownMissing(): boolean {
  return probed?.works === false;
}
