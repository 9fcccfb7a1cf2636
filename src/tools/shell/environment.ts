import { delimiter, isAbsolute, join } from 'node:path';

const DROPPED = [
  // With these, a line would not do what it was judged to do.
  /^(BASH_ENV|ENV|BASH_FUNC_.*|BASH_COMPAT|BASHOPTS|SHELLOPTS|POSIXLY_CORRECT)$/,
  /^(CDPATH|GLOBIGNORE|EXECIGNORE|IFS|PWD|OLDPWD)$/,
  /^(RIPGREP_CONFIG_PATH|GREP_OPTIONS|GIT_(DIR|WORK_TREE|INDEX_FILE|EXTERNAL_DIFF))$/,
  // These would open a password dialog, or a prompt on the gateway's terminal, that nobody is there to see.
  /^((GIT|SSH|SUDO)_ASKPASS|GPG_TTY)$/,
  /^(FORCE_COLOR|CLICOLOR_FORCE|COLORTERM)$/,
  // `npm start` leaves these, and they point another project's npm at this one. A mirror is the user's own choice.
  /^(npm_(?!config_registry$).*|INIT_CWD)$/,
];

const UNATTENDED = {
  // Otherwise `git status` rewrites the index.
  GIT_OPTIONAL_LOCKS: '0',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  SYSTEMD_PAGER: '',
  // Git keeps the message that it proposes; anything else that wants an editor fails at once.
  GIT_EDITOR: 'true',
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  DEBIAN_FRONTEND: 'noninteractive',
  TERM: 'dumb',
  NO_COLOR: '1',
  // Python holds back what it prints to a pipe, and would lose it at a timeout.
  PYTHONUNBUFFERED: '1',
};

/** Cached, because every call that is judged needs it and it never changes. */
const cache = new WeakMap<NodeJS.ProcessEnv, NodeJS.ProcessEnv>();

/** The environment of a session's commands. `env` must be free of secrets already. */
export function commandEnvironment(env: NodeJS.ProcessEnv, folder: string): NodeJS.ProcessEnv {
  return { ...ownersEnvironment(env), TMPDIR: join(folder, 'tmp') };
}

/** The environment of hooks and plugins. Their temporary files stay outside the session's folder. */
export function ownersEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const common = cache.get(env) ?? sanitise(env);
  cache.set(env, common);
  return common;
}

function sanitise(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !DROPPED.some((pattern) => pattern.test(name)));
  return { ...Object.fromEntries(kept), ...UNATTENDED, PATH: searchPath(env.PATH ?? '') };
}

/** Removes the folders that npm added, and relative folders, through which `ls` could be a file in the project. */
function searchPath(path: string): string {
  const folders = path.split(delimiter).filter((folder) => isAbsolute(folder));
  const addedByNpm = folders.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1;
  return folders.slice(addedByNpm).join(delimiter) || '/usr/local/bin:/usr/bin:/bin';
}
