import type { Assignment, Command, Word } from 'unbash';
import type { AnalysedCommand } from './analysis.ts';
import type { AnalysisBuilder } from './analysis-builder.ts';
import { expandPattern, homeOnly, likelyValues } from './arguments.ts';
import { judgeCall } from './call.ts';
import { familyOf } from './family.ts';
import { changeFolder, type FoldersAfter, unionOf, unknownFolder, type WorkingFolder } from './folders.ts';
import { inlineText, judgeRedirect } from './redirects.ts';
import { expandValue, expandWord, type Variables } from './words/expand.ts';
import { isGlob } from './words/glob.ts';
import { isKnown, toWords, UNKNOWN, unquote } from './words/pattern.ts';

/** The state of the walk over the syntax tree when it reaches a command. */
export interface WalkState {
  analysis: AnalysisBuilder;
  /** Every folder that the shell may be in. */
  folders: WorkingFolder[];
  piped: boolean;
  walkSource(source: string, state: WalkState): void;
}

/** Built-ins after which a name or a word may mean something else. */
const ALTERS_SHELL = new Set(
  `. source eval exec builtin command alias hash enable set shopt trap export declare typeset local readonly unset
   read mapfile readarray getopts let printf`.split(/\s+/),
);

/** Judges one simple command, once for each folder that it may run in. */
export function judgeCommand(node: Command, state: WalkState): FoldersAfter {
  const { analysis } = state;
  const patterns = patternsOf(node, homeOnly(analysis), analysis);
  const words = patterns.map(unquote);
  const [name] = words;
  if (name === undefined || !words.every(isKnown)) analysis.plain = false;
  if (name !== undefined) analysis.addRuleCandidate(words);
  if (isGlob(patterns[0] ?? '')) {
    analysis.plain = false;
    analysis.addRuleCandidate([UNKNOWN, ...words.slice(1)]);
  }

  const family = familyOf(words);
  const command: AnalysedCommand = { words: toWords(words), readOnly: words.every(isKnown), ...(family && { family }) };
  const outcomes = state.folders.map((folder) => judgeInFolder(folder, node, patterns, command, state));
  if (name !== undefined) analysis.commands.push(command);
  if (!command.readOnly && ALTERS_SHELL.has(name ?? '')) analysis.shellAltered = true;
  return { ok: unionOf(...outcomes.map(({ ok }) => ok)), failed: unionOf(...outcomes.map(({ failed }) => failed)) };
}

function judgeInFolder(
  folder: WorkingFolder,
  node: Command,
  written: string[],
  command: AnalysedCommand,
  state: WalkState,
): FoldersAfter {
  const { analysis } = state;
  const variables = likelyValues(analysis, folder);
  const patterns = analysis.plain ? written : patternsOf(node, variables, analysis);
  analysis.spend(1 + patterns.length / 20);
  const groups = patterns.map((pattern) => expandPattern(pattern, analysis, folder));
  const words = groups.flat();
  for (const redirect of node.redirects)
    if (judgeRedirect(redirect, analysis, folder)) analysis.redirecting.add(command);
  for (const part of [...node.prefix, ...node.args]) if (part.type === 'Assignment') assign(part, analysis, variables);
  if (patterns.some(isGlob) || /(^|\/)git$/.test(words[0] ?? '')) analysis.dependingOnDisk.add(command);

  if (/^(cd|pushd|popd)$/.test(words[0] ?? '')) return judgeCd(words, folder, node, command, analysis);
  const inputs = node.redirects.filter(({ operator }) => operator.startsWith('<'));
  const readOnly = judgeCall(words, {
    analysis,
    folder: folder.real,
    piped: state.piped && inputs.length === 0,
    input: inputs.map((redirect) => inlineText(redirect, variables)).at(-1),
    unordered: new Set(groups.filter((group) => group.length > 1).flat()),
    script: (source, real) => state.walkSource(source, { ...state, folders: [{ real, logical: real }] }),
  });
  command.readOnly &&= readOnly && !analysis.shellAltered;
  return { ok: [folder], failed: [folder] };
}

function judgeCd(
  [name, ...args]: string[],
  from: WorkingFolder,
  node: Command,
  command: AnalysedCommand,
  analysis: AnalysisBuilder,
): FoldersAfter {
  command.readOnly &&= name === 'cd' && !analysis.shellAltered && analysis.shell.env['BASH_FUNC_cd%%'] === undefined;
  const fromStack = name === 'popd' || (name === 'pushd' && args.length === 0);
  const outcome = fromStack ? unknownFolder(analysis, from) : changeFolder(analysis, from, args);
  // A folder that is there now may be gone after an earlier command, and a redirect can fail too.
  const mayFail = node.redirects.length > 0 || analysis.commands.some(({ readOnly }) => !readOnly);
  return mayFail ? { ok: outcome.ok, failed: [from] } : outcome;
}

function patternsOf({ name, args }: Command, variables: Variables, analysis: AnalysisBuilder): string[] {
  const expand = (word: Word | Assignment): string[] => {
    const patterns = word.type === 'Word' ? expandWord(word, variables) : [UNKNOWN];
    // Braces can make a thousand words of each one.
    if (patterns.length > 1) analysis.spend(patterns.length / 2 + patterns.join('').length / 100);
    return patterns;
  };
  return name ? [name, ...args].flatMap(expand) : [];
}

function assign({ name, value, append }: Assignment, analysis: AnalysisBuilder, variables: Variables): void {
  const text = value.type === 'Word' && !append ? unquote(expandValue(value, variables)) : UNKNOWN;
  // `a=$a$a` doubles in size each time.
  analysis.assigned.set(name, text.length > 4096 ? UNKNOWN : text);
}
