import { type AndOr, forEachChild, type Pipeline, parse, type SyntaxNode, type WordPart } from 'unbash';
import { literalOutput } from './arguments.ts';
import { judgeCommand, type WalkState } from './command.ts';
import { type FoldersAfter, unionOf } from './folders.ts';
import { judgeRedirect } from './redirects.ts';
import { UNKNOWN } from './words/pattern.ts';

type Start = Omit<WalkState, 'walkSource'>;

/**
 * Syntax that a plain line may hold inside a command. Whether its words are literal is checked when they are expanded.
 */
const WORD_SYNTAX = new Set<SyntaxNode['type']>([
  'Word',
  'Literal',
  'SingleQuoted',
  'AnsiCQuoted',
  'Glob',
  'BraceExpansion',
  'SimpleExpansion',
  'ParameterExpansion',
  'Redirect',
  'FileDescriptor',
  'HereString',
  'HereDoc',
  'HereDocDelimiter',
  'HereDocBody',
]);

/** Visits every command in `source`, following the folders that the shell may be in when it gets there. */
export function walkSource(source: string, start: Start): void {
  // The parser's time grows with the length of the text times the here-documents and substitutions in it.
  start.analysis.spend(5 + (source.length / 100) * (1 + source.split(/<<|[$<>]\(/).length / 50));
  if (/\$\{?TMPDIR\b|\bmktemp\b/.test(source)) start.analysis.usesTemp = true;
  // Bash joins continued lines before it looks for `$(` or `<(`.
  if (/[$<>]\\\n/.test(source)) start.analysis.markOpaque();
  walk(parse(source), { ...start, walkSource: walkInner });
}

/** A script handed to `bash -c` or `eval`. Text filled in at run time could hold any command. */
function walkInner(source: string, state: WalkState): void {
  if (source.includes(UNKNOWN)) state.analysis.addRuleCandidate([UNKNOWN]);
  state.analysis.insideWrapper(() => walkSource(source.replaceAll(UNKNOWN, '${?}'), state));
}

function walk(node: SyntaxNode, state: WalkState): FoldersAfter {
  // The parser goes over a nested expansion's text once more for each level.
  state.analysis.spend(/Expansion$|Substitution$/.test(node.type) ? (node.end - node.pos) / 20 : 0.1);
  switch (node.type) {
    case 'Script':
      if (node.errors?.length) state.analysis.markOpaque();
      return walkList(node.commands, state);
    case 'CompoundList':
      return walkList(node.commands, state);
    case 'Statement':
      if (!node.background) return walk(node.command, state);
      state.analysis.plain = false;
      return walkSubshell([node.command], state);
    case 'AndOr':
      return walkAndOr(node, state);
    case 'Pipeline':
      return walkPipeline(node, state);
    case 'Command':
      walkSubshell(childrenOf(node), state);
      return judgeCommand(node, state);
    case 'DoubleQuoted':
      return walkQuoted(node.parts, state);
    default:
      return walkOther(node, state);
  }
}

function walkList(nodes: readonly SyntaxNode[], state: WalkState): FoldersAfter {
  let outcome = sameFolders(state);
  for (const node of nodes) outcome = walk(node, { ...state, folders: unionOf(outcome.ok, outcome.failed) });
  return outcome;
}

function walkAndOr({ commands, operators }: AndOr, state: WalkState): FoldersAfter {
  let outcome: FoldersAfter = { ok: state.folders, failed: [] };
  for (const [index, command] of commands.entries()) {
    const onFailure = operators[index - 1] === '||';
    const reached = onFailure ? outcome.failed : outcome.ok;
    // A branch that should never be taken is judged all the same.
    const next = walk(command, { ...state, folders: reached.length > 0 ? reached : state.folders });
    if (reached.length === 0) continue;
    outcome = onFailure
      ? { ok: unionOf(outcome.ok, next.ok), failed: next.failed }
      : { ok: next.ok, failed: unionOf(outcome.failed, next.failed) };
  }
  return outcome;
}

function walkPipeline({ commands, prefixes }: Pipeline, state: WalkState): FoldersAfter {
  if (prefixes.length > 0) state.analysis.plain = false;
  const outcomes = commands.map((command, index) => walk(command, { ...state, piped: state.piped || index > 0 }));
  // Each side of a pipe is a subshell, so a `cd` there does not affect later commands.
  if (outcomes.length > 1) return sameFolders(state);
  const folders = unionOf(state.folders, ...outcomes.map(({ ok }) => ok));
  return { ok: folders, failed: folders };
}

function walkQuoted(parts: readonly WordPart[], state: WalkState): FoldersAfter {
  for (const part of parts) {
    const literal = part.type === 'CommandExpansion' && literalOutput(part.text, state.analysis) !== undefined;
    if (literal) state.analysis.addRuleCandidate(['cat']);
    else walk(part, state);
  }
  return sameFolders(state);
}

function walkOther(node: SyntaxNode, state: WalkState): FoldersAfter {
  const { analysis, folders } = state;
  if (!WORD_SYNTAX.has(node.type)) analysis.plain = false;
  if (node.type === 'For' || node.type === 'Select') analysis.assigned.set(node.name.value, UNKNOWN);
  if (node.type === 'Redirected') {
    for (const redirect of node.redirects) for (const folder of folders) judgeRedirect(redirect, analysis, folder);
  }
  if (node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution') {
    if (!node.script) analysis.markOpaque();
  } else if (node.type !== 'Subshell') return walkList(childrenOf(node), state);
  return walkSubshell(childrenOf(node), state);
}

/** For what runs in a shell of its own. */
function walkSubshell(nodes: SyntaxNode[], state: WalkState): FoldersAfter {
  for (const node of nodes) walk(node, state);
  return sameFolders(state);
}

function sameFolders({ folders }: WalkState): FoldersAfter {
  return { ok: folders, failed: folders };
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => children.push(child));
  return children;
}
