import type { Assignment, Command, Word } from 'unbash';
import type { AnalysedCommand } from './analysis.ts';
import { expandPattern, homeOnly, likelyValues } from './arguments.ts';
import { judgeCall } from './call.ts';
import { familyOf } from './family.ts';
import { changeFolder, either, type Folder, lost, type Outcome } from './folders.ts';
import type { Line } from './line.ts';
import { inlineText, judgeRedirect } from './redirects.ts';
import { expandValue, expandWord, type Variables } from './words/expand.ts';
import { isGlob } from './words/glob.ts';
import { isKnown, toWords, UNKNOWN, unquote } from './words/pattern.ts';

/** What surrounds a command. */
export interface Scene {
  line: Line;
  /** Every folder that the shell may be in. */
  folders: Folder[];
  piped: boolean;
  walkSource(source: string, scene: Scene): void;
}

/** Built-ins after which a name or a word may mean something else. */
const ALTERS_SHELL = new Set(
  `. source eval exec builtin command alias hash enable set shopt trap export declare typeset local readonly unset
   read mapfile readarray getopts let printf`.split(/\s+/),
);

/** Judges one simple command, once for each folder that it may run in. */
export function judgeCommand(node: Command, scene: Scene): Outcome {
  const { line } = scene;
  const patterns = patternsOf(node, homeOnly(line), line);
  const words = patterns.map(unquote);
  const [name] = words;
  if (name === undefined || !words.every(isKnown)) line.plain = false;
  if (name !== undefined) line.mention(words);
  if (isGlob(patterns[0] ?? '')) {
    line.plain = false;
    line.mention([UNKNOWN, ...words.slice(1)]);
  }

  const family = familyOf(words);
  const command: AnalysedCommand = { words: toWords(words), readOnly: words.every(isKnown), ...(family && { family }) };
  const outcomes = scene.folders.map((folder) => judgeIn(folder, node, patterns, command, scene));
  if (name !== undefined) line.commands.push(command);
  if (!command.readOnly && ALTERS_SHELL.has(name ?? '')) line.altered = true;
  return { ok: either(...outcomes.map(({ ok }) => ok)), failed: either(...outcomes.map(({ failed }) => failed)) };
}

function judgeIn(folder: Folder, node: Command, written: string[], command: AnalysedCommand, scene: Scene): Outcome {
  const { line } = scene;
  const variables = likelyValues(line, folder);
  const patterns = line.plain ? written : patternsOf(node, variables, line);
  line.spend(1 + patterns.length / 20);
  const groups = patterns.map((pattern) => expandPattern(pattern, line, folder));
  const words = groups.flat();
  for (const redirect of node.redirects) if (judgeRedirect(redirect, line, folder)) line.redirecting.add(command);
  for (const part of [...node.prefix, ...node.args]) if (part.type === 'Assignment') assign(part, line, variables);
  if (patterns.some(isGlob) || /(^|\/)git$/.test(words[0] ?? '')) line.relyingOnDisk.add(command);

  if (/^(cd|pushd|popd)$/.test(words[0] ?? '')) return judgeMove(words, folder, node, command, line);
  const inputs = node.redirects.filter(({ operator }) => operator.startsWith('<'));
  const readOnly = judgeCall(words, {
    line,
    folder: folder.real,
    piped: scene.piped && inputs.length === 0,
    input: inputs.map((redirect) => inlineText(redirect, variables)).at(-1),
    unordered: new Set(groups.filter((group) => group.length > 1).flat()),
    script: (source, real) => scene.walkSource(source, { ...scene, folders: [{ real, logical: real }] }),
  });
  command.readOnly &&= readOnly && !line.altered;
  return { ok: [folder], failed: [folder] };
}

function judgeMove(
  [name, ...args]: string[],
  from: Folder,
  node: Command,
  command: AnalysedCommand,
  line: Line,
): Outcome {
  command.readOnly &&= name === 'cd' && !line.altered && line.place.env['BASH_FUNC_cd%%'] === undefined;
  const fromStack = name === 'popd' || (name === 'pushd' && args.length === 0);
  const outcome = fromStack ? lost(line, from) : changeFolder(line, from, args);
  // A folder that is there now may be gone after an earlier command, and a redirect can fail too.
  const mayFail = node.redirects.length > 0 || line.commands.some(({ readOnly }) => !readOnly);
  return mayFail ? { ok: outcome.ok, failed: [from] } : outcome;
}

function patternsOf({ name, args }: Command, variables: Variables, line: Line): string[] {
  const expand = (word: Word | Assignment): string[] => {
    const patterns = word.type === 'Word' ? expandWord(word, variables) : [UNKNOWN];
    // Braces can make a thousand words of each one.
    if (patterns.length > 1) line.spend(patterns.length / 2 + patterns.join('').length / 100);
    return patterns;
  };
  return name ? [name, ...args].flatMap(expand) : [];
}

function assign({ name, value, append }: Assignment, line: Line, variables: Variables): void {
  const text = value.type === 'Word' && !append ? unquote(expandValue(value, variables)) : UNKNOWN;
  // `a=$a$a` doubles in size each time.
  line.assigned.set(name, text.length > 4096 ? UNKNOWN : text);
}
