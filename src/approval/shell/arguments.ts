import type { AnalysisBuilder } from './analysis-builder.ts';
import { isInstalled } from './call.ts';
import type { WorkingFolder } from './folders.ts';
import { recordPath } from './record-path.ts';
import type { Variables } from './words/expand.ts';
import { expandGlob, isGlob } from './words/glob.ts';
import { hereDocumentOutput } from './words/here-document.ts';
import { isKnown, unquote } from './words/pattern.ts';

/** `HOME` is the only variable that a plain line may use. */
export function homeOnly(analysis: AnalysisBuilder): Variables {
  return (name) => (name === 'HOME' ? analysis.shell.home : literalOutput(name, analysis));
}

/** The output of `$(cat <<'EOF' … EOF)`, as long as nothing earlier in the line can have replaced `cat`. */
export function literalOutput(substitution: string, analysis: AnalysisBuilder): string | undefined {
  if (!analysis.plain || analysis.shellAltered || analysis.isInsideWrapper) return undefined;
  const text = hereDocumentOutput(substitution);
  return text !== undefined && isInstalled('cat', analysis) ? text : undefined;
}

/** The likely values of variables. Use them to find that a line touches a protected path, never to allow it. */
export function likelyValues(analysis: AnalysisBuilder, folder: WorkingFolder): Variables {
  const { home, env } = analysis.shell;
  const fromShell: NodeJS.ProcessEnv = { HOME: home, PWD: folder.logical };
  return (name) => {
    const value = [analysis.assigned.get(name), fromShell[name], env[name]].find((each) => typeof each === 'string');
    // A long value can be named thousands of times in one word.
    analysis.spend((value?.length ?? 0) / 40);
    return value;
  };
}

/**
 * The words that a pattern expands to in `folder`. A glob reveals names, so the folders that it lists count as read.
 */
export function expandPattern(pattern: string, analysis: AnalysisBuilder, folder: WorkingFolder): string[] {
  if (!isGlob(pattern) || !isKnown(pattern)) return [unquote(pattern)];
  const { matches, listed, certain } = expandGlob(pattern, folder.real, (units) => analysis.spend(units));
  const seen = listed.map((path) => recordPath(analysis, folder.real, 'list', path));
  if (!certain || seen.includes(false)) analysis.plain = false;
  return matches.length > 0 ? matches : [unquote(pattern)];
}
