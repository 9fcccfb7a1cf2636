// Written procedures that the agent loads when it needs them, and can add to.
import { quoted } from '../../agent/blocks.ts';
import { BUILT_IN_SKILLS, OWN_SKILLS } from '../../config/schema/skills.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { expandHome } from '../../system/paths.ts';
import { cachedListing, usableSkills } from './catalogue.ts';
import { skillsCommand } from './command.ts';
import { findByName, SkillLibrary, type SkillSource } from './library.ts';
import { loadSkill } from './load.ts';
import { offerSkill } from './offer.ts';
import { saveSkill } from './save.ts';

function skillLibrary(config: Core['config']): SkillLibrary {
  return new SkillLibrary(() => [
    { root: expandHome(OWN_SKILLS), origin: 'own' },
    ...config().skills.folders.map((folder): SkillSource => ({ root: expandHome(folder), origin: 'added' })),
    { root: BUILT_IN_SKILLS, origin: 'built-in' },
  ]);
}

export function skills(core: Core): Feature {
  const { config } = core;
  const own = expandHome(OWN_SKILLS);
  const library = skillLibrary(config);
  const hasVault = (): boolean => config().notes.folder !== undefined;
  const listing = cachedListing();
  return {
    tools: [loadSkill((audience) => usableSkills(library.fresh(), audience, hasVault())), saveSkill(library, own)],
    commands: [skillsCommand(library, hasVault)],
    pages: { skills: async (query) => (await import('./page.ts')).skillsPage(library, query) },
    services: {
      skillFolder: (name, audience) => findByName(usableSkills(library.fresh(), audience, hasVault()), name)?.folder,
    },
    onTurnEnded: (turn) => offerSkill(core, turn),
    context: ({ audience }) => {
      const vault = audience !== 'guest' && config().notes.folder;
      return {
        skills: listing(library.recent(), audience, hasVault()),
        ...(vault && { vault: `Notes vault: ${quoted(expandHome(vault))}.` }),
      };
    },
  };
}
