// Where the user's compilers, interpreters and version managers are. A project's commands may read them.
import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWithin, realPath } from '../paths.ts';
import { entriesOf, SYSTEM } from './layers.ts';

/** Relative to the user's home. Where a tool keeps a login beside its programs, only the programs are named. */
const IN_HOME = `
  .nvm .fnm .local/share/fnm .volta .nodenv .bun/bin .deno/bin .local/share/pnpm .cache/node/corepack .cache/ms-playwright
  .pyenv .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/pipx .local/share/pypoetry .local/lib
  .cargo/bin .cargo/env .rustup go/bin sdk .rbenv .rvm .sdkman/bin .sdkman/candidates .ghcup .dotnet/sdk
  .asdf .local/share/mise .tool-versions .config/git/ignore .config/git/attributes .gitignore_global`
  .trim()
  .split(/\s+/);

/** Variables that name a toolchain, or certificates. */
const NAMED_BY = `NVM_DIR PYENV_ROOT RUSTUP_HOME JAVA_HOME GOROOT ANDROID_HOME ASDF_DATA_DIR VOLTA_HOME
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT`.split(/\s+/);

/** What programs in `<prefix>/bin` need beside it. Not the whole prefix, which may hold conda's tokens. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'ssl', 'pyvenv.cfg'];

export function foldersOnPath(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
}

function neededBy(folder: string, home: string): string[] {
  const prefix = dirname(folder);
  // These hold the user's data too.
  if (isWithin(home, prefix) || prefix === join(home, '.local')) return [folder];
  if (basename(folder) === 'shims') return [prefix];
  return basename(folder) === 'bin' ? [folder, ...BESIDE_BIN.map((name) => join(prefix, name))] : [folder];
}

/** Go needs its sources, which are beside its `bin`. */
function goRootFor(folder: string): string[] {
  const go = join(folder, 'go');
  const roots = existsSync(go) ? [dirname(dirname(realPath(go, '/')))] : [];
  return roots.filter((root) => existsSync(join(root, 'pkg', 'tool')));
}

/** A toolchain in /opt is often put on the PATH by links. One into the home may lead to the user's own work. */
function linkedFrom(folder: string, home: string): string[] {
  const links = /local\/bin$/.test(folder) ? entriesOf(folder).filter((entry) => entry.isSymbolicLink()) : [];
  return links
    .map(({ name }) => join(folder, name))
    .filter(existsSync)
    .map((link) => dirname(realPath(link, '/')))
    .filter((target) => basename(target) === 'bin' && !isWithin(target, home));
}

/** The paths exist, and may have links in them. `home` is a real path. */
export function toolchainsOf(env: NodeJS.ProcessEnv, home: string): string[] {
  const all = [
    ...IN_HOME.map((name) => join(home, name)),
    ...NAMED_BY.map((name) => env[name] ?? '').filter((path) => isAbsolute(path)),
    ...foldersOnPath(env)
      .flatMap((folder) => [folder, ...linkedFrom(folder, home)])
      .flatMap((folder) => [...neededBy(folder, home), ...goRootFor(folder)]),
  ];
  return [...new Set(all)].filter((path) => existsSync(path) && !isWithin(home, realPath(path, '/')));
}

/** Returns a test of whether a real path is one of the system's or of a toolchain. */
export function systemTest(env: NodeJS.ProcessEnv, home: string): (path: string) => boolean {
  const real = (paths: string[]): string[] => paths.map((path) => realPath(path, '/'));
  let folders: { system: string[]; toolchains: string[] } | undefined;
  return (path) => {
    folders ??= { system: real(SYSTEM), toolchains: real(toolchainsOf(env, home)) };
    const holds = (folder: string): boolean => isWithin(path, folder);
    return folders.toolchains.some(holds) || (folders.system.some(holds) && !holds(home));
  };
}
