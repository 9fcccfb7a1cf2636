// From the file's text and the variables to a checked config. Nothing here touches the disk.
import { Problem } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import type { ConfigDocument } from './document.ts';
import { type Finding, findingsOf, nameOf, problemOf } from './faults.ts';
import { isSection, trimmed } from './fields.ts';
import { IMPLIED_SECTIONS } from './schema/variables.ts';
import { type Config, configSchema } from './schema.ts';
import { mapStrings, type Path } from './shape.ts';

/** `${NAME}` (to some MCP clients, `${env:NAME}`), or `$${NAME}` for those very characters. */
export const REFERENCE = /\$(\$?)\{(?:env:)?([A-Za-z_]\w*)\}/g;

export type Variables = ReadonlyMap<string, string>;

export interface Reference {
  path: Path;
  written: string;
  value: string;
}

export interface Loaded {
  config: Config;
  references: Reference[];
  /** The settings before references are filled in and defaults are added. Those that variables imply are included. */
  written: unknown;
}

/** Settings that the schema refuses. A form shows each finding beside its field. */
export class InvalidSettings extends Problem {
  constructor(
    text: Text,
    readonly findings: Finding[],
  ) {
    super(text);
  }
}

/** Later sources win, and a blank variable counts as unset. */
export function variablesOf(...sources: NodeJS.ProcessEnv[]): Variables {
  const entries = sources.flatMap((source) => Object.entries(source));
  return new Map(entries.flatMap(([name, value = '']) => (trimmed(value) ? [[name, value] as const] : [])));
}

/** Adds references to the well-known variables that are set, wherever the file says nothing else. */
function withImplied(settings: unknown, variables: Variables): unknown {
  if (!isSection(settings)) return settings;
  const { $schema: _forEditors, ...result } = settings;
  for (const { group, name, required, optional } of IMPLIED_SECTIONS) {
    const sections = result[group] ?? {};
    if (!isSection(sections)) continue;
    const section = sections[name] ?? (Object.values(required).every((variable) => variables.has(variable)) && {});
    if (!isSection(section)) continue;
    const implied = Object.entries({ ...required, ...optional })
      .filter(([, variable]) => variables.has(variable))
      .map(([key, variable]) => [key, `\${${variable}}`]);
    result[group] = { ...sections, [name]: { ...Object.fromEntries(implied), ...section } };
  }
  return result;
}

/** The names of the variables that a config reads, the well-known ones that are set included. */
export function variablesUsed(document: ConfigDocument, variables: Variables): Set<string> {
  const references = JSON.stringify(withImplied(document.value(), variables)).matchAll(REFERENCE);
  return new Set([...references].flatMap(([, isEscaped, name]) => (name && !isEscaped ? [name] : [])));
}

function unsetVariable(path: Path, variable: string): Finding {
  return {
    path,
    text: t(
      `${nameOf(path)} needs ${variable}, which is not set. Set it in the environment, or in .env beside config.json.`,
      `${nameOf(path)} 用到的变量 ${variable} 未设置。请在环境变量或 config.json 旁的 .env 里设置它。`,
    ),
  };
}

/** Throws a `Problem` that names every fault and its line. */
export function load(document: ConfigDocument, variables: Variables): Loaded {
  const faults = document.faults();
  if (faults.length) throw problemOf(faults);

  const written = withImplied(document.value(), variables);
  const references: Reference[] = [];
  const unset: Finding[] = [];
  const filled = mapStrings(written, (text, path) => {
    const value = text.replace(REFERENCE, (whole, isEscaped: string, name: string) => {
      if (isEscaped) return whole.slice(1);
      if (!variables.has(name)) unset.push(unsetVariable(path, name));
      return variables.get(name) ?? whole;
    });
    if (value !== text) references.push({ path, written: text, value: trimmed(value) });
    return value;
  });

  const result = configSchema.safeParse(filled);
  if (result.success && unset.length === 0) return { config: result.data, references, written };
  const wrong = (result.error?.issues ?? [])
    .filter((issue) => !unset.some(({ path }) => path.join() === issue.path.join()))
    .flatMap((issue) => findingsOf(issue, written));
  const findings = [...unset, ...wrong];
  const { text } = problemOf(findings.map(({ path, text }) => ({ line: document.lineOf(path), text })));
  throw new InvalidSettings(text, findings);
}
