import { z } from 'zod';
import { messageOf } from '../../i18n/problem.ts';
import type { ChannelHost } from '../contract.ts';
import { stored } from './stored.ts';

/** Platforms limit how often a menu may be set, so `publish` runs only if `content` is not what it last published. */
export async function publishIfChanged(
  state: ChannelHost['state'],
  content: unknown,
  publish: () => Promise<unknown>,
): Promise<void> {
  const published = stored(state, 'menu', JSON.stringify(content), z.boolean());
  if (published.get()) return;
  await publish();
  published.set(true);
}

/**
 * Wraps the `up` of `stayConnected`, so that the menu is published once the channel is first up. Commands can be typed
 * without a menu, so nothing waits for it and a failure is only logged.
 */
export function thenPublishing(log: ChannelHost['log'], publish: () => Promise<void>): (up: () => void) => () => void {
  let isDue = true;
  return (up) => () => {
    up();
    if (isDue) publish().catch((error: unknown) => log.info(`the command menu was not set: ${messageOf(error)}`));
    isDue = false;
  };
}
