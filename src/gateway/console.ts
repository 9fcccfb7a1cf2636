// Joins the console's channel to its server, whose code is loaded by the first request.
import { existsSync } from 'node:fs';
import type { ConsoleHost } from '../channels/web/channel.ts';
import { consoleTokenPath } from '../channels/web/places.ts';
import type { ConsoleParts } from '../console/parts.ts';
import type { ConsoleServer } from '../console/server.ts';
import { tokenIn } from '../system/guard.ts';
import type { Foundation } from './foundation.ts';

export function consoleHost(
  { home, store, ports }: Foundation,
  parts: () => ConsoleParts,
): ConsoleHost & { changed(): void } {
  let server: ConsoleServer | undefined;
  // Read for each request, so that deleting the file revokes it at once.
  const token = (): string => {
    const current = tokenIn(consoleTokenPath(home));
    store.secrets.learn([current]);
    return current;
  };
  // One that is not in use now may be again, so it is masked all the same.
  if (existsSync(consoleTokenPath(home))) token();
  return {
    ports,
    token,
    serve: async (request, response, take) => {
      const { ConsoleServer } = await import('../console/server.ts');
      server ??= new ConsoleServer(parts(), token);
      await server.serve(request, response, take);
    },
    changed: () => server?.changes.signal(),
  };
}
