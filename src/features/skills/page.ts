import type { SkillsPage } from '../../console/feature-api.ts';
import { HttpProblem } from '../../console/http.ts';
import type { Query } from '../../console/routes.ts';
import { caseless } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { hashOf } from '../../system/guard.ts';
import { tildePath } from '../../system/paths.ts';
import { BUILT_IN } from './command.ts';
import { parseSkill } from './format.ts';
import { findByName, readSkillFile, removeSkill, type SkillLibrary } from './library.ts';

const SHADOWED = t('Not used: an earlier skill has the same name.', '未启用：前面已有同名的技能。');

/** Two skills can have one name, but not one folder. */
const idOf = (folder: string): string => hashOf(folder).slice(0, 16);

/** Empty if the skill cannot be read. Its `fault` says why. */
function bodyOf(folder: string, name: string): string {
  try {
    return parseSkill(readSkillFile(folder), name).body;
  } catch {
    return '';
  }
}

export function skillsPage(library: SkillLibrary, { language, q }: Query): SkillsPage {
  const { skills, broken } = library.fresh();
  const all = [...skills, ...broken].map((skill) => {
    const { name, origin, folder } = skill;
    const summary = origin === 'built-in' ? BUILT_IN[name]?.[language] : undefined;
    const fault = 'fault' in skill ? skill.fault : findByName(skills, name) === skill ? undefined : SHADOWED;
    return {
      ...{ id: idOf(folder), name, origin, folder: tildePath(folder) },
      description: summary ?? ('description' in skill ? skill.description : ''),
      body: bodyOf(folder, name),
      fault: fault?.[language],
    };
  });
  const words = caseless(q).split(/\s+/);
  const isMatch = (text: string): boolean => words.every((word) => text.includes(word));
  return {
    skills: all.filter(({ name, description, body }) => !q || isMatch(caseless(`${name} ${description} ${body}`))),
  };
}

export async function deleteSkill(library: SkillLibrary, id: string): Promise<void> {
  const { skills, broken } = library.fresh();
  const skill = [...skills, ...broken].find(({ folder, origin }) => origin === 'own' && idOf(folder) === id);
  if (!skill) throw new HttpProblem(404, t('That skill is already gone.', '这个技能已经不存在了。'));
  await removeSkill(skill.folder);
}
