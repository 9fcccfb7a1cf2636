// The variables of a sandboxed command: the user's without secrets, and package caches that are the project's own.

import { join } from 'node:path';
import { hasLogin, hasSecretSetting } from '../approval/secrets/values.ts';
import { storageOf } from './storage.ts';

const SECRET_NAME =
  /(^|_)([a-z]*(TOKEN|SECRET|PASSWORD|PASSWD|APIKEY)|PASS|PASSPHRASE|KEY|PAT|AUTH|CREDENTIAL|COOKIE|DSN|WEBHOOK)S?(_|$)/i;
/** They lead to the desktop or to sockets, which the sandbox does not have. */
const OUT_OF_REACH =
  /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_\w+|XDG_RUNTIME_DIR|SSH_\w+|DOCKER_HOST|TMUX\w*|NODGATE_HOME)$/;

/** Each with its folder in the project's cache. A shared cache would let one project's command change another's packages. */
const CACHES = {
  XDG_CACHE_HOME: 'cache',
  XDG_STATE_HOME: 'state',
  npm_config_cache: 'npm',
  // npm warns of each npm_config_ variable that is not its own.
  npm_package_config_node_gyp_devdir: 'node-gyp',
  pnpm_config_store_dir: 'pnpm',
  // Before version 11, pnpm reads only this name. On Linux it gets a settings file instead.
  ...(process.platform === 'darwin' && { npm_config_store_dir: 'pnpm' }),
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  COREPACK_HOME: 'corepack',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  MPLCONFIGDIR: 'matplotlib',
  CARGO_HOME: 'cargo',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GOCACHE: 'go-build',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
  COMPOSER_CACHE_DIR: 'composer',
  CCACHE_DIR: 'ccache',
};

/** Masking hides a secret only in what the model reads. A command could send it out, so it must not have it at all. */
export function sandboxEnvironment(env: NodeJS.ProcessEnv, project: string): NodeJS.ProcessEnv {
  const isSecret = (name: string, value = ''): boolean =>
    SECRET_NAME.test(name) || hasLogin(value) || hasSecretSetting(`${name}=${value}`);
  const kept = Object.entries(env).filter(
    ([name, value]) => !OUT_OF_REACH.test(name) && (name === 'PATH' || !isSecret(name, value)),
  );
  const { caches } = storageOf(project);
  return {
    ...Object.fromEntries(kept),
    ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, join(caches, folder)])),
    // These would ask about a host that the task does not need.
    ...{ npm_config_update_notifier: 'false', PIP_DISABLE_PIP_VERSION_CHECK: '1' },
    ...{ DO_NOT_TRACK: '1', NEXT_TELEMETRY_DISABLED: '1', DOTNET_CLI_TELEMETRY_OPTOUT: '1' },
    // A card can wait for longer than pip's 15 seconds.
    ...{ PIP_DEFAULT_TIMEOUT: '300', UV_HTTP_TIMEOUT: '300' },
    // The cache is another mount, so no hard link can reach it.
    UV_LINK_MODE: 'copy',
  };
}
