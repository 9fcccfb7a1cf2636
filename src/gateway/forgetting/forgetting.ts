import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { forgetCommand } from './command.ts';
import { Forgetter } from './forgetter.ts';

/** `/forget`, and the erasing that it begins. Each of `features` is asked to erase its own part. */
export function forgetting(core: Core, features: Feature[]): Feature {
  const forgetter = new Forgetter(core, features);
  return {
    commands: [forgetCommand(core, forgetter)],
    start: () => forgetter.resume(),
    close: () => forgetter.close(),
  };
}
