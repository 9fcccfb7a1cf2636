import { expandHome, isFolder } from '../system/paths.ts';
import { type McpServerConfig, mcpServersOf } from './schema/mcp.ts';
import type { Config } from './schema.ts';

const WORD = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|<>()`=])+/gs;
const QUOTING = /"([^"]*)"|'([^']*)'|\\(.)/gs;

/** The full paths in a command line, also those in a quoted line such as that of `sh -c`. Errs towards too many. */
export function pathsNamedIn(command: string): string[] {
  return (command.match(WORD) ?? []).flatMap((written) => {
    const word = written.replace(QUOTING, '$1$2$3');
    const path = word.replace(/^\$(HOME|\{HOME\})(?=\/)/, '~');
    const own = /^~?\/[^/]/.test(path) && !path.startsWith('/dev/') ? [path] : [];
    return [...new Set([...own, ...(word === written ? [] : pathsNamedIn(word))])];
  });
}

/** What comes before a folder that holds the server's own code, as in `uv --directory ~/server run main.py`. */
const BEFORE_CODE = /(^|\/)(node|tsx|bun|deno|python[\d.]*|npx|uvx|run|-y|-C|--(directory|project|prefix|from|cwd))$/;

/** Any other folder among its arguments is one that it works on, and may well be the workspace. */
function programsOf({
  command = '',
  args = [],
  cwd,
}: Partial<Pick<McpServerConfig, 'command' | 'args' | 'cwd'>>): string[] {
  const words = [command, ...args.flatMap((arg) => (/^--[\w-]+=/.test(arg) ? arg.split(/=(.*)/s, 2) : [arg]))];
  const named = words.flatMap((word, at) =>
    (/^~?\/[^/]/.test(word) ? [word] : pathsNamedIn(word)).filter(
      (path) => BEFORE_CODE.test(words[at - 1] ?? '') || !isFolder(expandHome(path)),
    ),
  );
  return cwd ? [cwd, ...named] : named;
}

/** The files and folders named in the config that run, or instruct the agent, without anyone being asked. */
export function autoRunPaths(config: Config): string[] {
  const { skills, hooks, plugins, fetch } = config;
  return [
    ...skills.folders,
    ...Object.values(hooks).flatMap((list) => list.flatMap(({ command }) => pathsNamedIn(command))),
    ...Object.values(plugins).map(({ path }) => path),
    ...mcpServersOf(config).flatMap(programsOf),
    ...Object.values(config.engines).flatMap(({ command, args, node }) =>
      programsOf({ command: command ?? node, args }),
    ),
    ...[fetch.obscura?.command ?? ''].filter((command) => /^~?\//.test(command)),
  ];
}
