// The owner's own commands, run around a call and at the end of a task.
import { join } from 'node:path';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import { HookRunner } from './runner.ts';
import { ToolHooks } from './tool-hooks.ts';
import { TurnHooks } from './turn-hooks.ts';

export function hooks(core: Core): Feature {
  const { home, db, config, log, mask, env, chats, people, outbox, sessions, settings } = core;
  const runner = new HookRunner({ folder: join(home, 'hooks'), env: () => ownersEnvironment(env()), mask });
  const turnHooks = new TurnHooks({
    ...{ db, config, runner, log },
    // What a hook prints is not for a group or a guest.
    tellOwner: (near, text) => {
      log.warn(text.en);
      const chat = chats.isDirect(near) && people.hasOwner(near) ? near : people.ownersChats()[0];
      if (chat) outbox.send(chat, { text });
    },
  });
  return {
    toolHook: new ToolHooks(config, runner),
    onTurnReported: ({ sessionId, address, outcome, title, answer, workedMs, usd, unattended }) =>
      turnHooks.queue(address, () => ({
        ...{ session: sessionId, channel: address.channel, chat: address.chat },
        cwd: settings.rights(sessions.byId(sessionId)).cwd,
        ...{ outcome, title, answer, workedMs, usd, unattended },
      })),
    start: () => turnHooks.start(),
    close: () => turnHooks.close(),
  };
}
