// Tells the model which slash commands there are, so that it can point a person to one.
import type { ContextProvider } from '../agent/requests/context-provider.ts';
import type { Command } from './contract.ts';

export function commandsContext(commands: Command[]): ContextProvider {
  const names = commands.flatMap(({ name, summary }) => (summary ? `/${name}` : []));
  const slashCommands = `Slash commands, which only a person can send: ${names.join(' ')}`;
  return () => ({ slashCommands });
}
