import { dirname, join } from 'node:path';
import { z } from 'zod';
import { code, plain } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { defineTool, type Preview, type Tool } from '../../tools/contract.ts';
import { snapshotAt } from '../../tools/files/disk.ts';
import { withFileProblems } from '../../tools/files/problems.ts';
import { discard, flushFolder, replaceNow, tempBeside } from '../../tools/files/staging.ts';
import { formatSkill, MAX_NAME_LENGTH, oneLine, SKILL_FILE, type SkillText } from './format.ts';
import { fileIn, findByName, keyOf, type SkillLibrary } from './library.ts';

const OVERWRITES = t('⚠️ Overwrites your skill of this name.', '⚠️ 将覆盖你的同名技能。');
const HIDES = t('⚠️ Takes the place of an installed skill of this name.', '⚠️ 将取代已安装的同名技能。');

const input = z.object({
  name: z
    .string()
    .overwrite((name) => keyOf(name).replace(/[\s_]+/g, '-'))
    .max(MAX_NAME_LENGTH)
    .refine((name) => /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u.test(name), 'Use only letters, digits and single hyphens')
    .describe('Such as deploy-blog'),
  description: oneLine.max(1024).describe('When to use it, in one sentence'),
  body: z.string().trim().min(1).max(20_000).describe('Markdown: the steps that worked, and the pitfalls. No secrets'),
});

/** The file to write: that of the user's skill of this name, whatever its folder is called, or else a new one. */
function targetOf(library: SkillLibrary, root: string, name: string): { path: string; isTaken: boolean } {
  const { skills } = library.fresh();
  const same = findByName(skills, name);
  const folder = same?.origin === 'own' ? same.folder : join(root, name);
  const other = skills.find((skill) => skill !== same && keyOf(skill.folder) === keyOf(folder));
  if (other) throw new Error(`${folder} holds another skill, ${other.name}. Choose a different name.`);
  return { path: fileIn(folder, SKILL_FILE), isTaken: same !== undefined };
}

function previewOf(skill: SkillText, path: string, isTaken: boolean): Preview {
  const old = snapshotAt(path);
  const [name, description] = [code(skill.name), plain(skill.description)];
  return {
    lines: [
      t(`Name: ${name}`, `名称：${name}`),
      t(`Used when: ${description}`, `何时使用：${description}`),
      ...(old ? [OVERWRITES] : isTaken ? [HIDES] : []),
    ],
    offer: { yes: t('Save', '保存'), no: t("Don't save", '不保存'), view: formatSkill(skill) },
    fingerprint: `${path} ${old?.version}`,
  };
}

function write(path: string, text: string): void {
  const temp = tempBeside(path);
  try {
    replaceNow(temp, path, Buffer.from(text));
    flushFolder(dirname(path));
  } finally {
    discard(temp);
  }
}

/** `root` is the user's own folder of skills. */
export function saveSkill(library: SkillLibrary, root: string): Tool {
  return defineTool({
    name: 'save_skill',
    description: 'Save a way of doing a task as a skill for later sessions. The same name overwrites.',
    keywords: 'skill procedure recipe workflow 技能 流程 做法 经验',
    input,
    covers: t('any saving of a skill', '保存任何技能'),
    offerable: true,
    plan: (skill, { audience }) => {
      if (audience === 'guest') throw new Error('Skills cannot be saved in a session where a guest has spoken.');
      return {
        title: t('Save as a skill', '保存为技能'),
        subject: skill.name,
        effects: [{ kind: 'save' }],
        preview: () => {
          const { path, isTaken } = targetOf(library, root, skill.name);
          return previewOf(skill, path, isTaken);
        },
        run: async () => {
          const { path } = targetOf(library, root, skill.name);
          await withFileProblems(path, () => write(path, formatSkill(skill)));
          library.fresh();
          return { text: `Saved as ${tildePath(path)}.` };
        },
      };
    },
  });
}
