// An add-on is a folder of npm packages in the gateway's home. It is built beside its place and moved in
// only when npm has succeeded, so a failed install leaves the one before it as it was.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { messageOf, Problem } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import { type ProcessOptions, type ProcessResult, runProcess } from './process.ts';

/** Node resolves a package from the file that imports it, so that file has to be in the add-on. */
const LOADER = { file: 'load.mjs', source: 'export default (name) => import(name);\n' };
const STAGING_PREFIX = '.installing-';
const ABANDONED_AFTER_MS = 86_400_000;
const NO_SUCH_PROGRAM = 127;

const manifest = z.object({ dependencies: z.record(z.string(), z.string()) });

export interface Installation extends Omit<ProcessOptions, 'cwd'> {
  home: string;
  name: string;
  /** Versions, by package. */
  packages: Readonly<Record<string, string>>;
  /** Those of them that do not work without their install scripts, which npm wants named. */
  scripted?: readonly string[];
  /** One more package, as npm takes it. It replaces the one named last time, which is otherwise kept. */
  extra?: string;
}

/** Installs with the person's own npm and its settings, so their mirror and proxy apply. Returns the folder. */
export async function installAddon({
  home,
  name,
  packages,
  scripted,
  extra,
  ...options
}: Installation): Promise<string> {
  const addons = join(home, 'addons');
  const folder = join(addons, name);
  mkdirSync(addons, { recursive: true });
  removeAbandoned(addons);
  const staging = mkdtempSync(join(addons, STAGING_PREFIX));
  try {
    const fresh = join(staging, name);
    const dependencies = { ...(extra ? {} : dependenciesIn(folder)), ...packages };
    const allowScripts = scripted && Object.fromEntries(scripted.map((each) => [each, true]));
    mkdirSync(fresh);
    writeFileSync(join(fresh, 'package.json'), JSON.stringify({ private: true, dependencies, allowScripts }, null, 2));
    writeFileSync(join(fresh, LOADER.file), LOADER.source);
    const npm = ['npm', 'install', '--global=false', '--save', '--save-exact', '--no-audit', '--no-fund'];
    const result = await runProcess(extra ? [...npm, '--', extra] : npm, { ...options, cwd: fresh });
    if (result.status !== 0 || result.interrupted) throw new Problem(whyNotInstalled(result));
    replace(folder, fresh, join(staging, '.previous'));
    return folder;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** `command` is what installs the package, for the message that says it is missing. */
export async function importAddon(
  home: string,
  name: string,
  packageName: string,
  command = `nodgate add ${name}`,
): Promise<unknown> {
  const folder = join(home, 'addons', name);
  // Looked for first: Node remembers a failed import, and would also search the folders above.
  if (!existsSync(join(folder, 'node_modules', packageName, 'package.json'))) {
    throw new Problem(
      t(`${packageName} is not installed. Run: ${command}`, `尚未安装 ${packageName}。请运行：${command}`),
    );
  }
  try {
    const { default: load } = await import(pathToFileURL(join(folder, LOADER.file)).href);
    return await load(packageName);
  } catch (error) {
    const why = messageOf(error).split('\n')[0];
    throw new Problem(
      t(
        `${packageName} cannot be loaded (${why}). Run "${command}" again, then restart Nodgate.`,
        `无法加载 ${packageName}（${why}）。请重新运行“${command}”，然后重启 Nodgate。`,
      ),
      { cause: error },
    );
  }
}

function dependenciesIn(folder: string): Record<string, string> {
  try {
    return manifest.parse(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))).dependencies;
  } catch {
    return {};
  }
}

/** What a killed install left behind. A recent one may still be at work. */
function removeAbandoned(addons: string): void {
  for (const entry of readdirSync(addons).filter((each) => each.startsWith(STAGING_PREFIX))) {
    const path = join(addons, entry);
    if (Date.now() - statSync(path).mtimeMs > ABANDONED_AFTER_MS) rmSync(path, { recursive: true, force: true });
  }
}

function replace(folder: string, fresh: string, aside: string): void {
  if (existsSync(folder)) renameSync(folder, aside);
  try {
    renameSync(fresh, folder);
  } catch (error) {
    if (existsSync(aside)) renameSync(aside, folder);
    throw error;
  }
}

function whyNotInstalled({ status, interrupted }: ProcessResult): Text {
  if (interrupted) return t('Stopped. Nothing was changed.', '已停止，没有做任何更改。');
  if (status === NO_SUCH_PROGRAM) {
    return t(
      'npm, or a program that it needs, was not found. Install it, then try again. Nothing was changed.',
      '找不到 npm 或它需要的程序。请安装后重试。没有做任何更改。',
    );
  }
  return t(
    'npm failed, and nothing was changed. If it could not reach its registry, set a mirror: npm config set registry <address>',
    'npm 安装失败，没有做任何更改。如果是连不上软件源，请设置镜像：npm config set registry <地址>',
  );
}
