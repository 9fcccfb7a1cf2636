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

/** The files and folders named in the config that run, or instruct the agent, without anyone being asked. */
export function selfRunning({ skills, hooks, plugins }: Config): string[] {
  return [
    ...skills.folders,
    ...Object.values(hooks).flatMap((list) => list.flatMap(({ command }) => pathsNamedIn(command))),
    ...Object.values(plugins).map(({ path }) => path),
  ];
}
