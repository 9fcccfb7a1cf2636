import { sessionHref } from '../route.ts';
import { post } from './gateway.ts';
import { attempt, toast } from './notices.tsx';

/** Does what typing `command` would. Resolves to whether the gateway took it. */
export function press(command: string, session?: string): Promise<boolean> {
  return attempt(async () => {
    const taken = await post('press', { id: crypto.randomUUID(), session, command });
    if (taken.toast) toast.value = { markdown: taken.toast };
    const isShown = session && location.hash === sessionHref(session);
    if (isShown && taken.session) location.hash = sessionHref(taken.session);
  });
}
