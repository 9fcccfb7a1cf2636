// Tells the model which skills there are, and where the notes vault is.
import { quoted } from '../../agent/blocks.ts';
import type { ContextProvider } from '../../agent/requests/context-provider.ts';
import { expandHome } from '../../system/paths.ts';
import type { Audience } from '../../tools/contract.ts';
import { hasVault, listing, type SkillDependencies, usableSkills } from './catalogue.ts';
import type { SkillIndex } from './library.ts';

/** Builds a listing once for each index, so that a request's cost does not grow with the number of skills. */
function cachedListing(): (index: SkillIndex, audience: Audience, withVault: boolean) => string {
  const listings = new WeakMap<SkillIndex, Record<string, string>>();
  return (index, audience, withVault) => {
    const known = listings.get(index) ?? {};
    const key = `${audience} ${withVault}`;
    known[key] ??= listing(usableSkills(index, audience, withVault));
    listings.set(index, known);
    return known[key];
  };
}

export function skillsContext({ library, config }: SkillDependencies): ContextProvider {
  const listingFor = cachedListing();
  return ({ audience }) => {
    const vault = audience !== 'guest' && config().notes.folder;
    return {
      skills: listingFor(library.recent(), audience, hasVault(config())),
      ...(vault && { vault: `Notes vault: ${quoted(expandHome(vault))}.` }),
    };
  };
}
