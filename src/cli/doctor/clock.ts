// Compares the clock with the Date headers of the requests that the other checks make, so it makes none itself.
import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { type Finding, note, ok, warning } from '../../checks/finding.ts';
import { duration } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { LOOPBACK } from '../../system/http.ts';

const TOLERANCE_MS = 30_000;

interface FetchEvent {
  request: { origin: string | URL };
  /** Alternating names and values. */
  response: { headers: Buffer[] };
}

/** Starts recording Date headers. Call the returned function after the other checks, to get the finding. */
export function watchClock(): () => Finding {
  const readings: { host: string; aheadMs: number }[] = [];
  const record = (host: string, date: string | undefined): void => {
    const aheadMs = Date.now() - Date.parse(date ?? '');
    // A service on this machine uses the same clock, so its agreement proves nothing.
    const provesNothing = LOOPBACK.test(host) && Math.abs(aheadMs) <= TOLERANCE_MS;
    if (!Number.isNaN(aheadMs) && !provesNothing) readings.push({ host, aheadMs });
  };
  subscribe('undici:request:headers', (event) => {
    const { request, response } = event as FetchEvent;
    const headers = Array.from(response.headers, String);
    record(
      new URL(request.origin).hostname,
      headers.find((_, at) => at % 2 === 1 && /^date$/i.test(headers[at - 1] ?? '')),
    );
  });
  subscribe('http.client.response.finish', (event) => {
    const { request, response } = event as { request: ClientRequest; response: IncomingMessage };
    record(request.host, response.headers.date);
  });

  return () => {
    // The closest counts: one server with a wrong clock is not this machine's fault.
    const [closest] = readings.toSorted((a, b) => Math.abs(a.aheadMs) - Math.abs(b.aheadMs));
    if (!closest) return note(t('Not checked: no outside service answered.', '未检查：没有可对时的外部服务。'));
    const { host, aheadMs } = closest;
    if (Math.abs(aheadMs) <= TOLERANCE_MS) return ok(t(`It agrees with ${host}.`, `与 ${host} 一致。`));
    const { en, zh } = duration(Math.abs(aheadMs));
    return warning(
      t(
        `It is ${en} ${aheadMs > 0 ? 'ahead of' : 'behind'} ${host}, which upsets schedules and signed notices. Turn on automatic time (Linux: sudo timedatectl set-ntp true).`,
        `比 ${host} ${aheadMs > 0 ? '快' : '慢'} ${zh}，会影响定时任务和加签通知。请开启自动对时（Linux：sudo timedatectl set-ntp true）。`,
      ),
    );
  };
}
