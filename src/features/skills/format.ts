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

const FRONT_MATTER = /^\s*---[ \t]*\n(?<head>(?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/;
const SIMPLE_LINE = /^(?<key>[\w-]+): +(?:"(?<quoted>[^"\\]*)" *|(?<bare>[\p{L}\p{N}][^#]*))$/u;

export const oneLine = z
  .string()
  .overwrite((value) => value.replace(/\s+/g, ' ').trim())
  .min(1);

const header = z.object({ name: oneLine.max(MAX_NAME_LENGTH), description: oneLine });

/** Most front matter is lines of `key: words`. Loading the YAML library for those would delay the first request. */
function simpleFields(head: string): unknown {
  const fields = head
    .split('\n')
    .filter(Boolean)
    .map((line) => SIMPLE_LINE.exec(line)?.groups);
  if (!fields.every((field) => field !== undefined)) return undefined;
  return Object.fromEntries(fields.map(({ key, quoted, bare }) => [key, quoted ?? bare]));
}

function yamlFields(head: string): unknown {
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
    return yaml.parse(head, { schema: 'failsafe', logLevel: 'error', prettyErrors: false });
  } catch (error) {
    throw new Problem(t('Its front matter is not valid YAML.', '文件头不是有效的 YAML。'), { cause: error });
  }
}

/** Throws a `Problem` that says what is wrong with it. */
export function parseSkill(source: string): SkillText {
  const text = source.replace(/\r\n?/g, '\n');
  const found = FRONT_MATTER.exec(text);
  if (!found)
    throw new Problem(t('It must start with front matter between --- lines.', '开头须有用 --- 围起的文件头。'));
  const head = found.groups?.head ?? '';
  const fields = header.safeParse(simpleFields(head) ?? yamlFields(head)).data;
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
