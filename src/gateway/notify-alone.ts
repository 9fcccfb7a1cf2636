import { Delivery } from '../outbox/delivery.ts';
import { openBase } from './base.ts';
import type { ControlAnswer } from './control.ts';
import { Notices } from './notices.ts';

/** Posts a notice while no gateway runs. It goes through the outbox all the same, so the next start retries it. */
export async function notifyAlone(
  env: NodeJS.ProcessEnv,
  text: string,
  target: string | undefined,
): Promise<ControlAnswer> {
  const base = openBase(env, () => false);
  const notices = new Notices(base);
  const delivery = new Delivery({
    ...base,
    carrierFor: (address) => notices.robotAt(address),
    isBusy: () => false,
    onHeld: () => {},
    onFailed: () => {},
  });
  try {
    return await notices.post(text, target, delivery);
  } finally {
    delivery.close();
    base.close();
  }
}
