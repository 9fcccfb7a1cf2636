// The SKILL.md format: YAML front matter with a name and a description, then the instructions.
import { createRequire } from 'node:module';
import { z } from 'zod';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';

export const SKILL_FILE = 'SKILL.md';
export const MAX_NAME_LENGTH = 64;
/** The YAML library's time grows with the square of the number of keys and aliases. */
const MAX_YAML_LENGTH = 10_000;

export interface SkillText {
  name: string;
  /** When to use it. */
  description: string;
  body: string;
}

const FRONT_MATTER = /^\s*---[^\S\n]*\n(?<head>(?:[^\n]*\n)*?)---[^\S\n]*(?:\n|$)/;
const SIMPLE_VALUE = /^(?:"(?<quoted>[^"\\]*)"|(?<bare>[\p{L}\p{N}][^#]*))$/u;

export const oneLine = z
  .string()
  .overwrite((value) => value.replace(/\s+/g, ' ').trim())
  .min(1);

const header = z.object({ name: oneLine.max(MAX_NAME_LENGTH), description: oneLine });

/** Nothing if it is not valid YAML. */
function yamlFields(head: string): Record<string, unknown> | undefined {
  if (head.length > MAX_YAML_LENGTH) {
    throw new Problem(
      t(
        `Its front matter is over ${MAX_YAML_LENGTH} characters. Move the rest below it.`,
        `文件头超过了 ${MAX_YAML_LENGTH} 个字符，请把多余的内容移到正文。`,
      ),
    );
  }
  const yaml: typeof import('yaml') = createRequire(import.meta.url)('yaml');
  try {
    return Object(yaml.parse(head, { schema: 'failsafe', logLevel: 'error', prettyErrors: false }));
  } catch {
    return undefined;
  }
}

/**
 * Reads one key by itself, because the others are not used and are often not valid YAML, as in `argument-hint: [a] [b]`.
 * Plain words are taken as written, colons included. That also spares the first request the loading of the YAML library.
 */
function field(head: string, key: keyof SkillText): unknown {
  const entry = head.split(/\n(?=\S)/).find((each) => new RegExp(`^${key} *[:：]`).test(each));
  if (entry === undefined) return undefined;
  const value = entry.replace(/^\w+ *[:：]/, '');
  const simple = SIMPLE_VALUE.exec(value.trim())?.groups;
  if (simple) return simple.quoted ?? simple.bare;
  return yamlFields(`${key}: ${value}`)?.[key] ?? value;
}

/** Throws a `Problem` that says what is wrong with it. A skill with no name of its own has its folder's. */
export function parseSkill(source: string, folderName?: string): SkillText {
  const text = source.replace(/\r\n?/g, '\n');
  const found = FRONT_MATTER.exec(text);
  if (!found)
    throw new Problem(t('It must start with front matter between --- lines.', '开头须有用 --- 围起的文件头。'));
  // A header that was copied from a web page has no-break spaces.
  const head = (found.groups?.head ?? '').replace(/\p{Zs}/gu, ' ');
  const byKey = { name: field(head, 'name'), description: field(head, 'description') };
  // The keys may also be indented, quoted or in braces.
  const { name = folderName, description } = byKey.description === undefined ? (yamlFields(head) ?? {}) : byKey;
  const fields = header.safeParse({ name, description }).data;
  if (fields) return { ...fields, body: text.slice(found[0].length).trim() };
  throw new Problem(
    t(
      `Its front matter needs a name (up to ${MAX_NAME_LENGTH} characters) and a description.`,
      `文件头须有 name（最多 ${MAX_NAME_LENGTH} 个字符）和 description。`,
    ),
  );
}

/** A JSON string is also a YAML string. */
export function formatSkill({ name, description, body }: SkillText): string {
  return `---\nname: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}\n`;
}
