// Every request to the gateway, and the stream that says when to ask again.
import type { Failure, FileRef, PressRequest, SayRequest, SubmitResult } from '../../api.ts';
import { Cell } from './cell.ts';
import { language, t } from './language.ts';
import { renewPass, signIn } from './sign-in.ts';

const RETRY_MS = 1000;

/** `locked`: the tab could not sign in. `unproven`: something answers that is not the gateway that it signed in to. */
export const connectionState = new Cell<'connecting' | 'locked' | 'up' | 'offline' | 'unproven'>('connecting');
/** Goes up whenever the gateway's data may have changed. */
export const changes = new Cell(0);

/** Set only while connected to the verified gateway. Without it, nothing is sent. */
let connection: { pass: string; drop(): void } | undefined;

const notAnswering = (): Error =>
  new Error(t('Nodgate is not answering. Try again once it is back.', 'Nodgate 没有响应，请等它恢复后重试。'));

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const current = connection;
  if (!current) throw notAnswering();
  const headers = { authorization: `Bearer ${current.pass}`, 'accept-language': language.value, ...init.headers };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch(() => {
    throw notAnswering();
  });
  if (response.ok) return response;
  if (response.status === 401) current.drop();
  const failure: Failure | undefined = await response.json().catch(() => undefined);
  throw new Error(failure?.error ?? t(`Nodgate answered ${response.status}.`, `Nodgate 返回了 ${response.status}。`));
}

export async function get<T>(path: string): Promise<T> {
  return (await request(path)).json();
}

export async function change(method: string, path: string, body?: object): Promise<Response> {
  const json = body && { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await request(path, { method, ...json });
  changes.value++;
  return response;
}

export async function post(path: 'say' | 'press', body: SayRequest | PressRequest): Promise<SubmitResult> {
  return (await change('POST', path, body)).json();
}

export async function upload(file: File): Promise<FileRef> {
  const headers = { 'content-type': 'application/octet-stream' };
  const path = `uploads?name=${encodeURIComponent(file.name)}`;
  return (await request(path, { method: 'POST', headers, body: file })).json();
}

/** Uses a pass for as long as the stream of changes lasts. EventSource cannot send an Authorization header. */
async function stayConnected(pass: string, signal: AbortSignal): Promise<void> {
  const stream = new AbortController();
  const own = { pass, drop: () => stream.abort() };
  signal.addEventListener('abort', own.drop);
  connection = own;
  try {
    const reader = (await request('changes', { signal: stream.signal })).body?.getReader();
    connectionState.value = 'up';
    // Events say nothing but "look again", so there is nothing to parse.
    do changes.value++;
    while (reader && !(await reader.read()).done);
  } finally {
    signal.removeEventListener('abort', own.drop);
    if (connection === own) connection = undefined;
  }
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

let connecting: AbortController | undefined;

/** Signs in, and keeps the tab connected through any number of restarts. `token` comes from the address bar. */
export function connectToGateway(token: string | undefined): void {
  connecting?.abort();
  connecting = new AbortController();
  void connect(token, connecting.signal);
}
