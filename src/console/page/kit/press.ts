import { sessionHref } from '../route.ts';
import { post } from './gateway.ts';
import { toast, withErrorToast } from './notices.tsx';

/** Does what typing `command` would. Resolves to whether the gateway took it. */
export function press(command: string, session?: string): Promise<boolean> {
  return withErrorToast(async () => {
    const result = await post('press', { id: crypto.randomUUID(), session, command });
    if (result.toast) toast.value = { markdown: result.toast };
    const isShown = session && location.hash === sessionHref(session);
    if (isShown && result.session) location.hash = sessionHref(result.session);
  });
}
