import { cardCommands } from './cards.ts';
import type { Command } from './contract.ts';
import { costCommand } from './cost.ts';
import { folderCommand } from './folder.ts';
import { helpCommands } from './help.ts';
import { rulesCommand } from './rules.ts';
import { sessionCommands } from './sessions.ts';
import { settingCommands } from './settings.ts';
import { statusCommand } from './status.ts';
import { undoCommand } from './undo.ts';
import { wayCommands } from './ways.ts';

/** In the order of the menu. */
const MAKERS = [
  sessionCommands,
  statusCommand,
  cardCommands,
  settingCommands,
  costCommand,
  rulesCommand,
  folderCommand,
  undoCommand,
  wayCommands,
];

/** What all of them need together: a union of functions can only be called with the intersection of their parameters. */
type Dependencies = (typeof MAKERS)[number] extends (deps: infer Needed) => unknown ? Needed : never;

export function allCommands(deps: Dependencies, more: Command[]): Command[] {
  const commands = [...MAKERS.flatMap((make) => make(deps)), ...more];
  return [...commands, ...helpCommands(commands)];
}
