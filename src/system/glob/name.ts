// The one wildcard matcher. Glob libraries build a RegExp, which can take years to fail on `?*?*?*…`.
// Here the time is at most the length of the pattern times the length of the name.

type Step = '*' | ((char: string) => boolean);

const TOKEN = /\\.|\[[!^]?(?:\\.|[^\\!^]|(?<=[!^])[!^])(?:\\.|[^\\\]])*\]|./gsu;

/** Splits a pattern into `*`, `?`, sets such as `[a-c]`, and single characters, each with its backslash if it has one. */
export function globTokens(pattern: string): string[] {
  return pattern.match(TOKEN) ?? [];
}

/** A test of a whole name against a pattern. Case matters, and `/` and a leading dot are ordinary characters. */
export function nameMatcher(pattern: string): (name: string) => boolean {
  const steps = globTokens(pattern).map(toStep);
  return (name) => matches(steps, [...name]);
}

function toStep(token: string): Step {
  if (token === '*') return '*';
  if (token === '?') return () => true;
  if (!/^\[./s.test(token)) {
    const literal = token.replace(/^\\(?=.)/s, '');
    return (char) => char === literal;
  }
  const negated = /^\[[!^]/.test(token);
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/\\?(.)(?:-\\?(.))?/gsu)].map(
    ([, from = '', to = from]) => ({ from, to }),
  );
  return (char) => ranges.some(({ from, to }) => from <= char && char <= to) !== negated;
}

/** After a mismatch only the latest star takes one more character. An earlier star could gain nothing by it. */
function matches(steps: Step[], chars: string[]): boolean {
  let next = 0;
  let retry: { next: number; at: number } | undefined;
  for (let at = 0; at < chars.length; ) {
    const step = steps[next];
    if (step === '*') retry = { next: ++next, at };
    else if (step?.(chars[at] ?? '')) {
      next++;
      at++;
    } else if (retry) {
      next = retry.next;
      at = ++retry.at;
    } else return false;
  }
  while (steps[next] === '*') next++;
  return next === steps.length;
}
