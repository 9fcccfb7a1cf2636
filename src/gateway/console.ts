// Joins the console's channel to its server, whose code is loaded by the first request.
import { existsSync } from 'node:fs';
import { type Access, accessAt, signInTexts } from '../channels/web/access.ts';
import type { ConsoleHost } from '../channels/web/channel.ts';
import { consoleTokenPath } from '../channels/web/paths.ts';
import type { ConsoleParts } from '../console/parts.ts';
import type { ConsoleServer } from '../console/server.ts';
import { tokenIn } from '../system/guard.ts';
import type { Core } from './core.ts';
import { forgetQuestion } from './forgetting/command.ts';

export function consoleHost(
  parts: Core & Pick<ConsoleParts, 'commands' | 'features' | 'pairing'>,
): ConsoleHost & { changed(): void } {
  const { home, store, ports, db, events, channels } = parts;
  let server: ConsoleServer | undefined;
  let address = '';
  let announced: string | undefined;
  // Read for each request, so that deleting the token's file revokes it at once.
  const access = (): Access => {
    const current = accessAt(home, address);
    store.secrets.learn([current.token, current.key, current.pass]);
    if (announced && announced !== current.token) parts.announce(...signInTexts(home, address));
    announced = current.token;
    return current;
  };
  // One that is not in use now may be again, so it is masked all the same.
  if (existsSync(consoleTokenPath(home))) store.secrets.learn([tokenIn(consoleTokenPath(home))]);
  const loaded = async (): Promise<ConsoleServer> => {
    const { ConsoleServer } = await import('../console/server.ts');
    server ??= new ConsoleServer({ ...parts, forgetQuestion: (session) => forgetQuestion(parts, session) }, access);
    return server;
  };
  const changed = (): void => server?.changes.notify();
  db.on('write', changed);
  events.on('draftChanged', changed);
  channels.on('healthChanged', changed);
  return {
    ports,
    opened: (at) => {
      address = at;
      access();
    },
    serve: async (request, response, submit) => (await loaded()).serve(request, response, submit),
    upgrade: async (request, socket, head) => (await loaded()).upgrade(request, socket, head),
    changed,
  };
}
