// The result of a check. `init`, `doctor` and the console's settings share the checks in this folder.
import { SendError } from '../channels/contract.ts';
import { revealed } from '../i18n/markdown.ts';
import { textOf } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';

export const DEADLINE_SECONDS = 10;

export interface Finding {
  /** Only a `fault` keeps something from working. A `note` is neither good nor bad. */
  level: 'ok' | 'note' | 'warning' | 'fault';
  /** For a warning or a fault, the cause and the fix. */
  text: Text;
  /** A proxy might help. */
  unreachable?: boolean;
}

export const ok = (text: Text): Finding => ({ level: 'ok', text });
export const note = (text: Text): Finding => ({ level: 'note', text });
export const warning = (text: Text): Finding => ({ level: 'warning', text });
export const fault = (text: Text): Finding => ({ level: 'fault', text });

export function faultOf(error: unknown): Finding {
  return { ...fault(textOf(error)), unreachable: error instanceof SendError && error.failure === 'retry' };
}

/** Never rejects, and does not wait for a check that ignores its signal. */
export function withDeadline<Found extends Finding>(
  check: (signal: AbortSignal) => Promise<Found>,
  seconds = DEADLINE_SECONDS,
): Promise<Found | Finding> {
  const stop = new AbortController();
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      const text = t(
        `No answer in ${seconds} seconds. Check the network or the proxy.`,
        `${seconds} 秒内没有响应。请检查网络或代理。`,
      );
      resolve({ ...fault(text), unreachable: true });
      stop.abort();
    }, seconds * 1000);
    void check(stop.signal)
      .catch(faultOf)
      .then(resolve)
      .finally(() => clearTimeout(timer));
  });
}

/** A finding can quote a server, so secrets are masked and control characters are escaped. */
export function printable(text: string, secrets: { mask(text: string): string }): string {
  return secrets.mask(text).split('\n').map(revealed).join('\n');
}
