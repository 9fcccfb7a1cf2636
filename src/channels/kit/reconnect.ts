// Keeps a link up, and its reported health true.
import { Problem, textOf } from '../../i18n/problem.ts';
import type { Text } from '../../i18n/text.ts';
import { pause } from '../../system/pause.ts';
import { type ChannelHost, SendError } from '../contract.ts';

const FIRST_WAIT_MS = 250;
/** Wrong credentials need a person, so asking again soon only makes noise. */
const FIRST_WAIT_FOR_A_PERSON_MS = 5000;
const LONGEST_WAIT_MS = 60_000;
/** A link that drops sooner than this after coming up keeps backing off: platforms ration connections. */
const STEADY_MS = 10_000;

/** A lost link that must be left alone for a while, or with `Infinity` until the config changes or the gateway restarts. */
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
  const first = refusal?.failure === 'sign-in' ? FIRST_WAIT_FOR_A_PERSON_MS : FIRST_WAIT_MS;
  const asked = failure instanceof LinkDown ? failure.waitMs : (refusal?.retryAfterMs ?? 0);
  return Math.max(asked, Math.min(LONGEST_WAIT_MS, first * 2 ** failures));
}
