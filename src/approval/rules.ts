// Rules such as `run_bash:npm test`, `write_file:~/notes`, `web_fetch:example.com/docs` and `mcp__*`. Pure.

import { basename } from 'node:path';
import { isWithin } from '../system/paths.ts';
import type { Fetch } from '../tools/contract.ts';
import type { AnalysedEffect } from './risks.ts';
import type { ShellAnalysis, Words } from './shell/analysis.ts';
import { isWithinAnyCase } from './special-paths.ts';
import { coversUrl, matchesUrl } from './url-rules.ts';

export interface Rule {
  text: string;
  /** The argument as a command's first words. Empty for a rule that names only a tool. */
  words: string[];
  /** The argument as a real path. */
  path(): string;
  /** The rule's tool name ends in `*`, so a bare word in its argument may be a file as well as a command. */
  anyTool: boolean;
  /** The argument ended in `*`, so it may end in the middle of a word or name. */
  endsInWildcard: boolean;
}

export function matchesTool(pattern: string, tool: string): boolean {
  return pattern.endsWith('*') ? tool.startsWith(pattern.slice(0, -1)) : pattern === tool;
}

/** The rules of a list that are about this tool. */
export function rulesFor(tool: string, texts: readonly string[], resolve: (path: string) => string): Rule[] {
  return texts.flatMap((text) => {
    const [, name = '', argument = ''] = /^([^:]*):?(.*)$/s.exec(text) ?? [];
    if (!matchesTool(name.trim(), tool)) return [];
    const prefix = argument.trim().replace(/:?(?<!\*)\*+$/, '');
    const words = [...prefix.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map((match) => match[1] ?? match[2] ?? match[0]);
    let real: string | undefined;
    const path = (): string => {
      real ??= resolve(prefix.trim());
      return real;
    };
    return [
      { text, words, path, anyTool: name.trim().endsWith('*'), endsInWildcard: /[^\s/:*]\*+$/.test(argument.trim()) },
    ];
  });
}

/** The rules of a list that name an address which this request reaches. A rule about the whole tool is left to the gate. */
export function addressRulesMatching(tool: string, texts: readonly string[], request: Fetch): string[] {
  return rulesFor(tool, texts, (path) => path)
    .filter((rule) => rule.words.length > 0 && matchRule(rule, [request]) !== 'no')
    .map(({ text }) => text);
}

/** `maybe`: part of the command is known only at run time, and might match the rule. */
export type Match = 'yes' | 'maybe' | 'no';

/** For `deny` and `ask`: whether any part of the call matches. */
export function matchRule(rule: Rule, effects: AnalysedEffect[], exists?: (path: string) => boolean): Match {
  if (rule.words.length === 0) return 'yes';
  if (effects.some((effect) => effect.kind === 'fetch' && matchesUrl(rule, effect.url, effect.addresses))) return 'yes';
  const line = shellAnalysisOf(effects);
  const isPath = !line || /^[/~.]/.test(rule.words[0] ?? '');
  // A bare word may be meant as a command: `*:docker` must stop neither `cat Dockerfile` nor a search of the folder.
  const names = (path: string): boolean =>
    isPath || rule.endsInWildcard ? namesPath(rule, path) : isWithinAnyCase(path, rule.path());
  const reaches = ({ path, recursive }: AccessedPath): boolean =>
    names(path) || (recursive && isWithinAnyCase(rule.path(), path) && (isPath || !!exists?.(rule.path())));
  if ((isPath || rule.anyTool) && effects.flatMap(pathsOf).some(reaches)) return 'yes';
  if (!line) return 'no';
  const bare = { ...rule, words: rule.words.map((word, index) => (index === 0 ? basename(word) : word)) };
  const found = line.ruleCandidates.map((words) => startsWith(words, bare));
  if (found.includes('yes')) return 'yes';
  return line.opaque || found.includes('maybe') ? 'maybe' : 'no';
}

function namesPath(rule: Rule, path: string): boolean {
  return path.toLowerCase().startsWith(rule.path().toLowerCase());
}

/** If a call matches only because it covers a folder that contains the rule's path, returns that folder. */
export function folderHolding(rule: Rule, effects: AnalysedEffect[]): string | undefined {
  const touched = rule.words.length > 0 ? effects.flatMap(pathsOf) : [];
  if (touched.some(({ path }) => namesPath(rule, path))) return undefined;
  return touched.find(({ path, recursive }) => recursive && isWithinAnyCase(rule.path(), path))?.path;
}

/** For `allow`: whether the rules together cover all of the call. */
export function rulesCoverCall(rules: Rule[], effects: AnalysedEffect[]): boolean {
  if (rules.length === 0) return false;
  if (rules.some(({ words }) => words.length === 0)) return true;
  const line = shellAnalysisOf(effects);
  if (line) return rulesCoverLine(rules, line);
  // A public address is judged by itself, and a rule for one says nothing about where it redirects to.
  const urls = effects.flatMap((effect) => (effect.kind === 'fetch' && effect.reach !== 'public' ? effect.url : []));
  const paths = effects.flatMap(pathsOf);
  return (
    urls.length + paths.length > 0 &&
    urls.every((url) => rulesCoverUrl(rules, url)) &&
    paths.every(({ path }) => rules.some((rule) => coversPath(rule, path)))
  );
}

export function rulesCoverUrl(rules: Rule[], url: string): boolean {
  return rules.some((rule) => rule.words.length === 0 || coversUrl(rule, url));
}

function coversPath(rule: Rule, path: string): boolean {
  return rule.endsInWildcard ? path.startsWith(rule.path()) : isWithin(path, rule.path());
}

/**
 * True if every command that is not read-only matches a rule or an allowed family, and at least one command matches.
 */
export function rulesCoverLine(rules: Rule[], line: ShellAnalysis, families: string[] = []): boolean {
  const covered = line.commands.map(
    ({ words, family = '' }) => families.includes(family) || rules.some((rule) => startsWith(words, rule) === 'yes'),
  );
  return (
    line.plain && covered.includes(true) && line.commands.every(({ readOnly }, index) => readOnly || covered[index])
  );
}

export function shellAnalysisOf(effects: AnalysedEffect[]): ShellAnalysis | undefined {
  return effects.find((effect) => effect.kind === 'shell')?.analysis;
}

interface AccessedPath {
  path: string;
  /** Everything below the path is read or removed too. */
  recursive: boolean;
}

function pathsOf(effect: AnalysedEffect): AccessedPath[] {
  if (effect.kind !== 'shell')
    return 'path' in effect ? [{ path: effect.path, recursive: effect.kind !== 'read' || !!effect.recursive }] : [];
  const reads = effect.analysis.reads.map(({ path, recursive, namesOnly }) => ({
    path,
    recursive: recursive && !namesOnly,
  }));
  return [...reads, ...effect.analysis.writes.map(({ path, into }) => ({ path, recursive: !into }))];
}

function startsWith(words: Words, prefix: Pick<Rule, 'words' | 'endsInWildcard'>): Match {
  for (const [index, wanted] of prefix.words.entries()) {
    if (index >= words.length) return 'no';
    const word = words[index];
    if (word === undefined) return 'maybe';
    const partly = prefix.endsInWildcard && index === prefix.words.length - 1;
    if (partly ? !word.startsWith(wanted) : word !== wanted) return 'no';
  }
  return 'yes';
}
