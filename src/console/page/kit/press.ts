import { sessionHref } from '../route.ts';
import { post } from './gateway.ts';
import { toast, withErrorToast } from './notices.tsx';

/** Does what typing `command` would. Resolves to whether the gateway took it, and shows why if not. */
export async function press(command: string, session?: string): Promise<boolean> {
  let isTaken = false;
  await withErrorToast(async () => {
    const result = await post('press', { id: crypto.randomUUID(), session, command });
    isTaken = !result.isRefused;
    if (result.toast) toast.value = { markdown: result.toast, failed: result.isRefused };
    const isShown = session && location.hash === sessionHref(session);
    if (isShown && result.session) location.hash = sessionHref(result.session);
  });
  return isTaken;
}
