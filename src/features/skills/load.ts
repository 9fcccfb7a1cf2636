import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { size } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { decodeText } from '../../system/encoding.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import { snapshotAt } from '../../tools/files/disk.ts';
import { withLf } from '../../tools/files/line-ends.ts';
import { listing, type SkillDependencies, searchSkills, skillsFor } from './catalogue.ts';
import { parseSkill, SKILL_FILE } from './format.ts';
import { fileIn, findByName, readSkillFile, type Skill } from './library.ts';
import { isManual, lookUp, manualPages } from './manual.ts';
import { promptsToSearch } from './prompts.ts';

const MAX_FILES = 50;

/** Breadth first and with a limit, since a skill may hold a whole tree of packages. */
function otherFiles(folder: string): string[] {
  const files: string[] = [];
  const folders = [''];
  for (const below of folders) {
    for (const entry of readdirSync(join(folder, below), { withFileTypes: true })) {
      const path = below + entry.name;
      if (entry.name.startsWith('.') || entry.name === 'node_modules' || path === SKILL_FILE) continue;
      if (!entry.isDirectory()) files.push(path);
      else if (folders.length < MAX_FILES) folders.push(`${path}/`);
    }
  }
  return files.slice(0, MAX_FILES);
}

async function instructions(skill: Skill): Promise<string> {
  const { name, folder } = skill;
  const { body } = parseSkill(readSkillFile(folder), name);
  if (isManual(skill)) return `Skill ${name}:\n\n${body}\n\nAll pages: ${(await manualPages()).join(', ')}`;
  const files = otherFiles(folder);
  const more = `\n\n[Its other files, in ${folder}, load with \`file\`, or run with run_script's \`skill\`: ${files.join(', ')}]`;
  return `Skill ${name}:\n\n${body}${files.length > 0 ? more : ''}`;
}

async function contentOf(path: string): Promise<string> {
  const file = snapshotAt(path);
  if (!file) throw new Error('The skill has no such file. Load it without `file` to see what it has.');
  const text = file.whole ? decodeText(file.bytes) : undefined;
  if (text === undefined) return `${path} (${size(file.size)}) cannot be shown as text.`;
  return withLf(text) || '[The file is empty.]';
}

export function loadSkill(deps: SkillDependencies): Tool {
  return defineTool({
    name: 'load_skill',
    description: "Get a skill's instructions, or another file of it.",
    input: z.object({ name: z.string(), file: z.string().optional() }),
    listed: true,
    plan: ({ name, file }, context) => ({
      title: t('Load a skill', '加载技能'),
      subject: file ? `${name}/${file}` : name,
      effects: [],
      run: async (signal) => {
        const { audience, isHidden, isSecret } = context;
        const skills = skillsFor(deps, audience);
        const skill = findByName(skills, name);
        if (!skill) {
          const prompts = await promptsToSearch(deps, audience, name);
          const similar = listing(searchSkills([...skills, ...prompts], name));
          const prompt = findByName(prompts, name);
          return prompt?.load(context, signal) ?? { text: `No skill has that name. ${similar}`, failed: true };
        }
        if (file && isManual(skill)) return { text: await lookUp(file) };
        const path = fileIn(skill.folder, file || SKILL_FILE);
        if (isHidden(path) || isSecret(path)) throw new Error(`${path} is protected, and cannot be loaded.`);
        return { text: await (file ? contentOf(path) : instructions(skill)) };
      },
    }),
  });
}
