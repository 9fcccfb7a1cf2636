import { quoted } from '../../agent/blocks.ts';
import { BUILT_IN_SKILLS, OWN_SKILLS } from '../../config/schema/skills.ts';
import type { Feature, Parts } from '../../gateway/feature.ts';
import { expandHome } from '../../system/paths.ts';
import { rememberedListing, usable } from './catalogue.ts';
import { skillsCommand } from './command.ts';
import { Library, type Source } from './library.ts';
import { loadSkill } from './load.ts';
import { saveSkill } from './save.ts';

export function skillLibrary(config: Parts['config']): Library {
  return new Library(() => [
    { root: expandHome(OWN_SKILLS), origin: 'own' },
    ...config().skills.folders.map((folder): Source => ({ root: expandHome(folder), origin: 'added' })),
    { root: BUILT_IN_SKILLS, origin: 'built-in' },
  ]);
}

export function skills({ config }: Parts): Feature {
  const own = expandHome(OWN_SKILLS);
  const library = skillLibrary(config);
  const hasVault = (): boolean => config().notes.folder !== undefined;
  const listing = rememberedListing();
  return {
    tools: [loadSkill((audience) => usable(library.fresh(), audience, hasVault())), saveSkill(library, own)],
    commands: [skillsCommand(library, hasVault)],
    pages: { skills: async (query) => (await import('./page.ts')).skillsPage(library, query) },
    inform: ({ audience }) => {
      const vault = audience !== 'guest' && config().notes.folder;
      return {
        skills: listing(library.recent(), audience, hasVault()),
        ...(vault && { vault: `Notes vault: ${quoted(expandHome(vault))}.` }),
      };
    },
  };
}
