const ASSIGNMENT = /^[^\S\n]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(.*))/gm;

/**
 * Reads `NAME=value` lines, with `export`, quotes and comments as a shell has them. Node 20's `util.parseEnv`
 * is no substitute: it loses the variable that follows an indented comment or a line of spaces.
 */
export function parseDotenv(text: string): Record<string, string> {
  return Object.fromEntries(
    [...text.matchAll(ASSIGNMENT)].map(([, name, double, single, bare = '']) => [
      name,
      double ?? single ?? bare.replace(/(^|\s)#.*/, '').trim(),
    ]),
  );
}
