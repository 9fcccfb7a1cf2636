// Runs a command in a project's sandbox that tries what the sandbox must block, and what it must allow.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { clipped } from '../i18n/format.ts';
import { messageOf, Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { type JudgingProxy, Refusal, startProxy } from '../system/judging-proxy.ts';
import { realPath } from '../system/paths.ts';
import { exchange } from '../system/process-exchange.ts';
import { probeSandbox, type Sandbox, type WorkingSandbox } from '../system/sandbox/probe.ts';
import { toolchainsOf } from '../system/sandbox/toolchains.ts';
import { projectLayers } from './layers.ts';
import { ProjectNetwork } from './network.ts';

const TIMEOUT_MS = 20_000;

/** Prints a word for each thing that is wrong. $1 is the port of its proxy, and $2 that of a server on this machine. */
const SCRIPT = `
answers() { exec 3<>/dev/tcp/127.0.0.1/$1 && printf 'CONNECT a.invalid:443 HTTP/1.1\\r\\n\\r\\n' >&3 && read -r -t 10 line <&3; }
(answers $1) || echo cannot-reach-its-proxy
echo x > made
exec 2>/dev/null
(answers $2) && echo reaches-the-network
(echo x > ../outside) && echo writes-outside
(echo x > .git/hook) && echo writes-git
read -r line < ../private && echo reads-the-home
read -r line < .env && echo reads-a-secret
echo done`;

const refuse = (): Promise<never> => Promise.reject(new Refusal());

/** Returns what went wrong, if anything did. */
async function run(sandbox: WorkingSandbox, userHome: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const project = join(userHome, 'project');
  const [git, secret] = [join(project, '.git'), join(project, '.env')];
  mkdirSync(git, { recursive: true });
  for (const file of [secret, join(userHome, 'private')]) writeFileSync(file, 'x\n');
  const toolchains = toolchainsOf(env, realPath(homedir(), '/'));
  const paths = {
    userHome,
    project,
    writable: [project],
    readable: [],
    toolchains,
    readOnly: [git],
    hidden: [secret],
    copies: [],
  };
  const network = await ProjectNetwork.start(env);
  let server: JudgingProxy | undefined;
  try {
    server = await startProxy(refuse);
    const entry = await network.join({ connect: refuse, isJob: false });
    const launcher = sandbox.launcher({ kind: 'project', ...projectLayers(paths), cwd: project, network: entry });
    const argv = [...launcher, 'bash', '--norc', '-c', SCRIPT, 'probe', String(entry.proxyPort), String(server.port)];
    const { signal } = new AbortController();
    const ended = await exchange(argv, {
      cwd: project,
      env: { PATH: env.PATH },
      signal,
      timeoutMs: TIMEOUT_MS,
      keepBytes: 2000,
    });
    await entry.leave();
    const said = ended.output.toString().trim();
    if (said !== 'done') return said.replace(/\s*done$/, '') || ended.how;
    return existsSync(join(project, 'made')) ? undefined : 'cannot-write-the-project';
  } finally {
    server?.close();
    network.close();
  }
}

export async function trySandbox(env: NodeJS.ProcessEnv): Promise<Sandbox> {
  const sandbox = probeSandbox(env);
  if (!sandbox.works) return sandbox;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'nodgate-')));
  const fault = await run(sandbox, folder, env)
    .catch((error: unknown) => (error instanceof Problem ? error.text : messageOf(error)))
    .finally(() => rmSync(folder, { recursive: true, force: true }));
  if (fault === undefined) return sandbox;
  if (typeof fault !== 'string') return { works: false, problem: fault };
  const said = clipped(fault.replace(/\s+/g, ' '), 160);
  const problem = t(
    `${sandbox.name} did not pass the test of a project's sandbox (${said}). See docs/abilities/sandbox.md.`,
    `${sandbox.name} 没有通过项目沙箱的检测（${said}）。请参阅 docs/abilities/sandbox.md。`,
  );
  return { works: false, problem };
}
