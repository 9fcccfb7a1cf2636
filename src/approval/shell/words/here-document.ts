// `"$(cat <<'EOF' … EOF)"` is how a model passes a long text, such as a commit message. Pure.

const OPENING = /^\$\([ \t\n]*cat[ \t]*<<(-?)[ \t]*(?:'(\w+)'|"(\w+)"|\\(\w+))[ \t]*\n/;

/** Bash uses some control characters as its own marks, and its versions differ on a line that ends in a backslash. */
const UNCERTAIN = /[^\P{Cc}\t\n]|\\\n/u;

/** Pairs of quotes or parentheses on one line, with no other syntax inside. */
const SIMPLE_PAIRS = /'[^'"`()\\${#\n]*'|"[^'"`()\\${#\n]*"|\([^'"`()\\${#\n]*\)/g;

/**
 * What a substitution prints, if it is only `cat` of a quoted here-document. `oldBash` is for macOS, whose bash 3.2
 * finds the end of a substitution by counting quotes and parentheses, even those in a here-document.
 */
export function hereDocumentOutput(substitution: string, oldBash = process.platform === 'darwin'): string | undefined {
  const [opening, stripsTabs, ...spellings] = OPENING.exec(substitution) ?? [];
  const delimiter = spellings.find(Boolean);
  if (!opening || !delimiter || UNCERTAIN.test(substitution)) return undefined;
  const written = substitution.slice(opening.length).split('\n');
  const lines = stripsTabs ? written.map((line) => line.replace(/^\t+/, '')) : written;
  // Inside a substitution, a line such as `EOF)` also ends the here-document.
  const end = lines.findIndex((line) => line.startsWith(delimiter));
  if (lines[end] !== delimiter || !/^[ \t]*\)$/.test(lines.slice(end + 1).join(''))) return undefined;
  const body = lines.slice(0, end);
  if (oldBash && body.some((line) => /['"`()\\${]/.test(line.replace(SIMPLE_PAIRS, '')))) return undefined;
  // A substitution drops the line breaks at its end.
  return body.slice(0, body.findLastIndex(Boolean) + 1).join('\n');
}
