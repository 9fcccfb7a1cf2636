import type { SkillsPage } from '../../console/feature-api.ts';
import type { Query } from '../../console/routes.ts';
import { readSkillFile, type SkillLibrary } from './library.ts';

/** Empty if the skill cannot be read. Its `fault` says why. */
function sourceOf(folder: string): string {
  try {
    return readSkillFile(folder);
  } catch {
    return '';
  }
}

export function skillsPage(library: SkillLibrary, { language, q }: Query): SkillsPage {
  const { skills, broken } = library.fresh();
  const all = [...skills, ...broken].map((skill) => ({
    name: skill.name,
    description: 'description' in skill ? skill.description : '',
    origin: skill.origin,
    source: sourceOf(skill.folder),
    fault: 'fault' in skill ? skill.fault[language] : undefined,
    remove: skill.origin === 'own' ? `/skills delete ${skill.name}` : undefined,
  }));
  return {
    skills: all.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(q.toLowerCase())),
  };
}
