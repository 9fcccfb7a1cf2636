// Every request to the gateway, and the socket that says when to ask again.
import type { Failure, FileRef, PressRequest, SayRequest, SubmitResult } from '../../api.ts';
import { Cell } from './cell.ts';
import { language, t } from './language.ts';
import { renewPass, signIn } from './sign-in.ts';

const RETRY_MS = 1000;
/** A change that has no answer by then is given up, so that the browser cannot send it much later. */
const CHANGE_TIMEOUT_MS = 15_000;

/** `locked`: the tab could not sign in. `unproven`: something answers that is not the gateway that it signed in to. */
export const connectionState = new Cell<'connecting' | 'locked' | 'up' | 'offline' | 'unproven'>('connecting');
/** Goes up whenever the gateway's data may have changed. */
export const changes = new Cell(0);

/** Set only while connected to the verified gateway. Without it, nothing is sent. */
let connection: { pass: string; drop(): void } | undefined;

/** Its message is a sentence for the person, in their language. */
export class PageError extends Error {}

const notAnswering = (): Error =>
  new PageError(t('Nodgate is not answering. Try again once it is back.', 'Nodgate 没有响应，请等它恢复后重试。'));

/** What to show for any error. The browser's own words are in English, and say nothing to do. */
export function sentenceOf(error: unknown): string {
  if (error instanceof PageError) return error.message;
  reportError(error);
  return t('That did not work. Reload the page, and try again.', '操作没有成功，请刷新页面后重试。');
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const current = connection;
  if (!current) throw notAnswering();
  const headers = { authorization: `Bearer ${current.pass}`, 'accept-language': language.value, ...init.headers };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch(() => {
    if (!init.signal?.aborted) throw notAnswering();
    throw new PageError(
      t(
        'Nodgate did not answer in time. Check whether it was done before you try again.',
        'Nodgate 没有及时响应。请先确认是否已经生效，再重试。',
      ),
    );
  });
  if (response.ok) return response;
  if (response.status === 401) current.drop();
  const failure: Failure | undefined = await response.json().catch(() => undefined);
  throw new PageError(
    failure?.error ?? t(`Nodgate answered ${response.status}.`, `Nodgate 返回了 ${response.status}。`),
  );
}

function jsonIn<T>(response: Response): Promise<T> {
  return response.json().catch(() => {
    throw notAnswering();
  });
}

export async function get<T>(path: string): Promise<T> {
  return jsonIn(await request(path));
}

/** Give a longer `timeoutMs` where the gateway waits for another service. */
export async function change(
  method: string,
  path: string,
  body?: object,
  timeoutMs = CHANGE_TIMEOUT_MS,
): Promise<Response> {
  const json = body && { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  try {
    return await request(path, { method, ...json, signal: AbortSignal.timeout(timeoutMs) });
  } finally {
    // A refusal often means that the page was out of date.
    changes.value++;
  }
}

export async function post(path: 'say' | 'press', body: SayRequest | PressRequest): Promise<SubmitResult> {
  return jsonIn(await change('POST', path, body));
}

export async function upload(file: File): Promise<FileRef> {
  const headers = { 'content-type': 'application/octet-stream' };
  const path = `uploads?name=${encodeURIComponent(file.name)}`;
  return jsonIn(await request(path, { method: 'POST', headers, body: file }));
}

/** Uses a pass for as long as the socket lasts. Its messages say nothing but "look again". */
function stayConnected(pass: string, signal: AbortSignal): Promise<void> {
  const socket = new WebSocket(`ws://${location.host}/api/changes`, ['changes', pass]);
  return new Promise((resolve) => {
    const drop = (): void => {
      signal.removeEventListener('abort', drop);
      if (connection?.drop === drop) connection = undefined;
      socket.close();
      resolve();
    };
    signal.addEventListener('abort', drop);
    socket.onopen = () => {
      connection = { pass, drop };
      connectionState.value = 'up';
      changes.value++;
    };
    socket.onmessage = () => changes.value++;
    socket.onclose = drop;
  });
}

async function connect(token: string | undefined, signal: AbortSignal): Promise<void> {
  connectionState.value = 'connecting';
  // Tried only once: by a second try, another program may have the port.
  const signedIn = await signIn(token, signal).catch(() => undefined);
  if (signal.aborted) return;
  if (!signedIn) connectionState.value = 'locked';
  while (signedIn && !signal.aborted) {
    let state: 'offline' | 'unproven' = 'offline';
    try {
      const pass = await renewPass(signedIn.key, signal);
      signal.throwIfAborted();
      if (pass) await stayConnected(pass, signal);
      else state = 'unproven';
    } catch {}
    if (signal.aborted) return;
    connectionState.value = state;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

const REFRESH_MS = 60_000;

/** Time changes what pages show too: the day's cost, and whether a date is today. A hidden tab's timers may not run. */
export function refreshAsTimePasses(): void {
  const refresh = (): void => {
    if (connection && !document.hidden) changes.value++;
  };
  setInterval(refresh, REFRESH_MS);
  document.addEventListener('visibilitychange', refresh);
}

let connecting: AbortController | undefined;

/** Signs in, and keeps the tab connected through any number of restarts. `token` comes from the address bar. */
export function connectToGateway(token: string | undefined): void {
  connecting?.abort();
  connecting = new AbortController();
  void connect(token, connecting.signal);
}
