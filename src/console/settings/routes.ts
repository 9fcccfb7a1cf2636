// The routes of the settings pages. Their code is loaded by the first request for one.
import type { ConsoleParts } from '../parts.ts';
import type { Route } from '../routes.ts';
import type { SettingsServer } from './server.ts';

export function settingsRoutes(parts: ConsoleParts): [string, Route][] {
  let opening: Promise<SettingsServer> | undefined;
  const opened = async (): Promise<SettingsServer> => {
    const { SettingsServer } = await import('./server.ts');
    opening ??= SettingsServer.open(parts);
    return opening;
  };
  return [
    ['GET settings', async (context) => (await opened()).index(context)],
    ['GET settings/*', async (context) => (await opened()).view(context)],
    ['POST settings/*', async (context) => (await opened()).act(context)],
  ];
}
