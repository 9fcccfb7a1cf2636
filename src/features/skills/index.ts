// Written procedures that the agent loads when it needs them, and can add to.
import { OWN_SKILLS } from '../../config/schema/skills.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { expandHome } from '../../system/paths.ts';
import { skillsFor } from './catalogue.ts';
import { skillsCommand } from './command.ts';
import { skillsContext } from './context.ts';
import { findByName, SkillLibrary, skillSources } from './library.ts';
import { loadSkill } from './load.ts';
import { offerSkill } from './offer.ts';
import { promptFacts } from './prompts.ts';
import { saveSkill } from './save.ts';

export function skills(core: Core): Feature {
  const library = new SkillLibrary(() => skillSources(core.config()));
  const deps = { ...core, library };
  const context = skillsContext(deps);
  return {
    tools: [loadSkill(deps), saveSkill(library, expandHome(OWN_SKILLS))],
    commands: [skillsCommand(deps)],
    pages: { skills: async (query) => (await import('./page.ts')).skillsPage(library, query) },
    routes: { 'DELETE skills/*': async ({ name }) => (await import('./page.ts')).deleteSkill(library, name) },
    services: { skillFolder: (name, audience) => findByName(skillsFor(deps, audience), name)?.folder },
    onTurnEnded: (turn) => offerSkill(core, turn),
    context: (request) => ({ ...context(request), ...promptFacts(deps, request) }),
  };
}
