// What the logins that make a bot from a QR code share.
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { pause } from '../../system/pause.ts';
import { SendError } from '../contract.ts';
import type { Credentials, LoginScreen } from '../setup-contract.ts';

const MAX_CODES = 3;
const EXPIRED = t('The QR code has expired.', '二维码已过期。');

/** One QR code. `poll` asks once how far it has got. */
export interface Scan {
  gapMs: number;
  expiresAt: number;
  poll(): Promise<Credentials | 'waiting' | 'expired'>;
}

/** `begin` gets a code and shows it. An expired code is replaced, a few times. */
export async function waitForScan(
  channel: string,
  screen: LoginScreen,
  begin: () => Promise<Scan>,
): Promise<Credentials> {
  for (let codes = 0; codes < MAX_CODES; codes++) {
    const credentials = await follow(await begin(), screen.signal ?? new AbortController().signal);
    if (credentials) return credentials;
    screen.say(EXPIRED);
  }
  throw new Problem(
    t(
      `The login was not completed. Run "nodgate login ${channel}" to try again.`,
      `登录没有完成。请重新运行“nodgate login ${channel}”。`,
    ),
  );
}

/** A short outage must not lose a bot that the person has just made, so it counts as waiting. */
async function follow(scan: Scan, signal: AbortSignal): Promise<Credentials | undefined> {
  while (Date.now() < scan.expiresAt) {
    await pause(scan.gapMs, signal);
    signal.throwIfAborted();
    const state = await scan.poll().catch((error: unknown) => {
      if (error instanceof SendError && error.failure === 'retry') return 'waiting' as const;
      throw error;
    });
    if (state !== 'waiting') return state === 'expired' ? undefined : state;
  }
  return undefined;
}
