// Reconnects a channel with backoff, and reports its health.
import { Problem, textOf } from '../../i18n/problem.ts';
import type { Text } from '../../i18n/text.ts';
import { type Backoff, backoffMs } from '../../system/backoff.ts';
import { pause } from '../../system/pause.ts';
import { type ChannelHost, SendError } from '../contract.ts';

const BACKOFF: Backoff = { firstMs: 250, maxMs: 60_000 };
/** Only a person can fix wrong credentials, so a quick retry is of no use. */
const SIGN_IN_BACKOFF: Backoff = { ...BACKOFF, firstMs: 5000 };
/**
 * A connection that drops sooner than this does not reset the backoff, because platforms limit how often a bot
 * connects.
 */
const STEADY_MS = 10_000;

/**
 * A lost connection that must not be retried for `waitMs`. `Infinity` means until the config changes or the gateway
 * restarts.
 */
export class LinkDown extends Problem {
  constructor(
    text: Text,
    readonly waitMs: number,
  ) {
    super(text);
  }
}

/**
 * Runs `connect` until `signal` aborts. It calls `up` once events can really arrive, and lasts as long as
 * its link. It returns if the platform asked for a routine reconnection, and throws if the link failed.
 */
export async function stayConnected(
  host: Pick<ChannelHost, 'report'>,
  signal: AbortSignal,
  connect: (up: () => void) => Promise<void>,
): Promise<void> {
  host.report({ state: 'connecting' });
  for (let failures = 0; !signal.aborted; failures++) {
    let upSince: number | undefined;
    let failure: unknown;
    try {
      await connect(() => {
        upSince ??= Date.now();
        host.report({ state: 'up' });
      });
      if (!signal.aborted) host.report({ state: 'connecting' });
    } catch (error) {
      failure = error;
      if (!signal.aborted) host.report({ state: 'down', reason: textOf(error) });
    }
    if (upSince !== undefined && Date.now() - upSince > STEADY_MS) failures = 0;
    await pause(waitAfter(failure, failures), signal);
  }
}

function waitAfter(failure: unknown, failures: number): number {
  const refusal = failure instanceof SendError ? failure : undefined;
  const backoff = refusal?.failure === 'sign-in' ? SIGN_IN_BACKOFF : BACKOFF;
  const asked = failure instanceof LinkDown ? failure.waitMs : (refusal?.retryAfterMs ?? 0);
  return Math.max(asked, backoffMs(backoff, failures));
}
