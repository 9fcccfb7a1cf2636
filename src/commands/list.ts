import { btwCommand } from './btw.ts';
import { cardCommands } from './cards.ts';
import type { Command } from './contract.ts';
import { costCommand } from './cost.ts';
import { folderCommand } from './folder.ts';
import { helpCommands } from './help.ts';
import { jobsCommand } from './jobs.ts';
import type { CommandParts } from './parts.ts';
import { projectCommand } from './project.ts';
import { rulesCommand } from './rules.ts';
import { sessionCommands } from './sessions.ts';
import { settingCommands } from './settings.ts';
import { statusCommand } from './status.ts';
import { trustCommand } from './trust.ts';
import { undoCommands } from './undo.ts';
import { wayCommands } from './ways.ts';

/** In the order of the menu. */
const FACTORIES: ((parts: CommandParts) => Command | Command[])[] = [
  sessionCommands,
  projectCommand,
  statusCommand,
  jobsCommand,
  cardCommands,
  settingCommands,
  costCommand,
  rulesCommand,
  folderCommand,
  undoCommands,
  trustCommand,
  wayCommands,
  btwCommand,
];

/** The core's commands, then `extra`, then /help, which lists them all. */
export function allCommands(parts: CommandParts, extra: Command[]): Command[] {
  const commands = [...FACTORIES.flatMap((create) => create(parts)), ...extra];
  return [...commands, ...helpCommands(commands)];
}
