// Which skills an audience may use, and how they are listed for the model.
import type { Config } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import type { Audience } from '../../tools/contract.ts';
import { keyOf, type Skill, type SkillIndex, type SkillLibrary } from './library.ts';

const NOTES_SKILL = 'markdown-notes';

/** The most characters that a listing takes, however many skills there are. */
export const MAX_LISTING_LENGTH = 4000;
const DESCRIPTION_LENGTHS = [400, 160, 70];
const HEADING = 'Skills. If a task matches one, call load_skill first and follow it:';
const MORE = '\nThere are more. load_skill with a keyword as the name finds them.';

export interface SkillDependencies extends Pick<Core, 'config' | 'services'> {
  library: SkillLibrary;
}

type Described = Pick<Skill, 'name' | 'description'>;

export function hasVault(config: Config): boolean {
  return config.notes.folder !== undefined;
}

/** One skill for each name. A guest gets none of the owner's, and the notes skill needs a vault. */
export function usableSkills({ skills }: SkillIndex, audience: Audience, withVault: boolean): Skill[] {
  const byName = new Map<string, Skill>();
  for (const skill of skills) {
    const key = keyOf(skill.name);
    const isOwners = skill.origin !== 'built-in' || key === NOTES_SKILL;
    if (isOwners && audience === 'guest') continue;
    if (skill.origin === 'built-in' && key === NOTES_SKILL && !withVault) continue;
    if (!byName.has(key)) byName.set(key, skill);
  }
  return [...byName.values()];
}

/** The skills that an audience may use, read from the disk now. */
export function skillsFor({ library, config }: SkillDependencies, audience: Audience): Skill[] {
  return usableSkills(library.fresh(), audience, hasVault(config()));
}

/** With more skills the descriptions are cut shorter, and in the end only the names are listed. */
export function listing(skills: Described[]): string {
  if (skills.length === 0) return 'Skills: none.';
  for (const length of DESCRIPTION_LENGTHS) {
    const lines = skills.map(
      ({ name, description }) => `${JSON.stringify(name)}: ${JSON.stringify(clipped(description, length))}`,
    );
    const text = [HEADING, ...lines].join('\n');
    if (text.length <= MAX_LISTING_LENGTH) return text;
  }
  const names = [HEADING, ...skills.map(({ name }) => JSON.stringify(name))].join('\n');
  return names.length <= MAX_LISTING_LENGTH
    ? names
    : names.slice(0, names.lastIndexOf('\n', MAX_LISTING_LENGTH - MORE.length)) + MORE;
}

/** The skills that mention any of the words, or all skills if none does. */
export function searchSkills(skills: Described[], words: string): Described[] {
  const terms = keyOf(words).match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const found = skills.filter(({ name, description }) =>
    terms.some((term) => keyOf(`${name} ${description}`).includes(term)),
  );
  return found.length > 0 ? found : skills;
}
