// The folders in which other agents keep skills of the same format. They are used only once the config names them.
import type { Config } from '../../config/schema.ts';
import { expandHome, realPath } from '../../system/paths.ts';
import { SkillLibrary, skillSources } from './library.ts';

const SHARED_FOLDERS = ['~/.claude/skills', '~/.agents/skills'];

/** Those that hold a skill and are not in use yet, with the names of their skills. */
export function unusedSkillFolders(config: Config): { folder: string; names: string[] }[] {
  const seen = new Set(skillSources(config).map(({ root }) => realPath(root, '/')));
  return SHARED_FOLDERS.flatMap((folder) => {
    const root = realPath(expandHome(folder), '/');
    // One is often a link to the other.
    if (seen.has(root)) return [];
    seen.add(root);
    const { skills } = new SkillLibrary(() => [{ root, origin: 'added' }]).fresh();
    return skills.length > 0 ? [{ folder, names: skills.map(({ name }) => name) }] : [];
  });
}
