import { type AndOr, forEachChild, type Pipeline, parse, type SyntaxNode } from 'unbash';
import { judgeCommand, type Scene } from './command.ts';
import { either, type Outcome } from './folders.ts';
import { judgeRedirect } from './redirects.ts';
import { UNKNOWN } from './words/pattern.ts';

type Start = Omit<Scene, 'walkSource'>;

/** Syntax that a plain line may hold inside a command. Whether its words are literal is seen on expanding them. */
const WORD_SYNTAX = new Set<SyntaxNode['type']>([
  'Word',
  'Literal',
  'SingleQuoted',
  'DoubleQuoted',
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
  start.line.spend(5 + (source.length / 100) * (1 + source.split(/<<|[$<>]\(/).length / 50));
  // Bash joins continued lines before it looks for `$(` or `<(`.
  if (/[$<>]\\\n/.test(source)) start.line.giveUp();
  walk(parse(source), { ...start, walkSource: walkInner });
}

/** A script handed to `bash -c` or `eval`. Text filled in at run time could hold any command. */
function walkInner(source: string, scene: Scene): void {
  if (source.includes(UNKNOWN)) scene.line.mention([UNKNOWN]);
  scene.line.within(() => walkSource(source.replaceAll(UNKNOWN, '${?}'), scene));
}

function walk(node: SyntaxNode, scene: Scene): Outcome {
  // The parser goes over a nested expansion's text once more for each level.
  scene.line.spend(/Expansion$|Substitution$/.test(node.type) ? (node.end - node.pos) / 20 : 0.1);
  switch (node.type) {
    case 'Script':
      if (node.errors?.length) scene.line.giveUp();
      return walkList(node.commands, scene);
    case 'CompoundList':
      return walkList(node.commands, scene);
    case 'Statement':
      if (!node.background) return walk(node.command, scene);
      scene.line.plain = false;
      return walkApart([node.command], scene);
    case 'AndOr':
      return walkAndOr(node, scene);
    case 'Pipeline':
      return walkPipeline(node, scene);
    case 'Command':
      walkApart(childrenOf(node), scene);
      return judgeCommand(node, scene);
    default:
      return walkOther(node, scene);
  }
}

function walkList(nodes: readonly SyntaxNode[], scene: Scene): Outcome {
  let outcome = stay(scene);
  for (const node of nodes) outcome = walk(node, { ...scene, folders: either(outcome.ok, outcome.failed) });
  return outcome;
}

function walkAndOr({ commands, operators }: AndOr, scene: Scene): Outcome {
  let outcome: Outcome = { ok: scene.folders, failed: [] };
  for (const [index, command] of commands.entries()) {
    const onFailure = operators[index - 1] === '||';
    const reached = onFailure ? outcome.failed : outcome.ok;
    // A branch that should never be taken is judged all the same.
    const next = walk(command, { ...scene, folders: reached.length > 0 ? reached : scene.folders });
    if (reached.length === 0) continue;
    outcome = onFailure
      ? { ok: either(outcome.ok, next.ok), failed: next.failed }
      : { ok: next.ok, failed: either(outcome.failed, next.failed) };
  }
  return outcome;
}

function walkPipeline({ commands, prefixes }: Pipeline, scene: Scene): Outcome {
  if (prefixes.length > 0) scene.line.plain = false;
  const outcomes = commands.map((command, index) => walk(command, { ...scene, piped: scene.piped || index > 0 }));
  // Each side of a pipe is a shell of its own, so a `cd` there moves nothing.
  if (outcomes.length > 1) return stay(scene);
  const folders = either(scene.folders, ...outcomes.map(({ ok }) => ok));
  return { ok: folders, failed: folders };
}

function walkOther(node: SyntaxNode, scene: Scene): Outcome {
  const { line, folders } = scene;
  if (!WORD_SYNTAX.has(node.type)) line.plain = false;
  if (node.type === 'For' || node.type === 'Select') line.assigned.set(node.name.value, UNKNOWN);
  if (node.type === 'Redirected') {
    for (const redirect of node.redirects) for (const folder of folders) judgeRedirect(redirect, line, folder);
  }
  if (node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution') {
    if (!node.script) line.giveUp();
  } else if (node.type !== 'Subshell') return walkList(childrenOf(node), scene);
  return walkApart(childrenOf(node), scene);
}

/** For what runs in a shell of its own. */
function walkApart(nodes: SyntaxNode[], scene: Scene): Outcome {
  for (const node of nodes) walk(node, scene);
  return stay(scene);
}

function stay({ folders }: Scene): Outcome {
  return { ok: folders, failed: folders };
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => children.push(child));
  return children;
}
