// Runs a program in a folder's sandbox when no call stands behind it. No checkpoint is open and nobody can be asked, so
// it only reads the folder, and reaches only the hosts that were approved beforehand.
import type { WorkingSandbox } from '../system/sandbox/probe.ts';
import type { SandboxOrder } from '../tools/contract.ts';
import { commandEnvironment } from '../tools/shell/environment.ts';
import { ConnectionJudge, type JudgeDependencies } from './connection-judge.ts';
import { sandboxEnvironment } from './environment.ts';
import { projectLayers } from './layers.ts';
import type { Member, ProjectNetwork } from './network.ts';
import { type PathDependencies, viewFor } from './project-paths.ts';

export interface UnattendedOrder {
  project: string;
  /** A session's folder, whose `tmp` it may write. */
  folder: string;
  sites: string[];
}

/** How to start a program. */
export interface Launch {
  /** The words that go before its own. */
  launcher: string[];
  env: NodeJS.ProcessEnv;
  onStart?(pid: number): void;
}

export async function launchUnattended<Result>(
  deps: PathDependencies & JudgeDependencies & { sandbox: WorkingSandbox; network: Promise<ProjectNetwork> },
  { project, folder, sites }: UnattendedOrder,
  run: (launch: Launch) => Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  const order: SandboxOrder = {
    ...{ project, sites, trusted: false },
    ...{ reads: true, hidesSecrets: true, shows: [], looksAtMachine: false },
  };
  const place = { cwd: project, folder, scope: [{ path: project, readOnly: true }], callId: 0 };
  const mounts = projectLayers(await viewFor(deps, order, place, signal));
  const judge = new ConnectionJudge(deps, { line: '', order, onFirstConnection: () => {} });
  const member: Member = { connect: (url, gone) => judge.connect(url, gone), isJob: false };
  const network = await (await deps.network).join(member);
  try {
    return await run({
      launcher: deps.sandbox.launcher({ kind: 'project', ...mounts, cwd: project, network }),
      env: { ...sandboxEnvironment(commandEnvironment(deps.env(), folder), project), ...network.env },
      onStart: (pid) => {
        member.group = pid;
      },
    });
  } finally {
    await network.leave();
  }
}
