// Every request to the gateway, and the stream that says when to ask again.
import type { Failure, FileRef, Pressing, Saying, Taken } from '../../api.ts';
import { Cell, stored } from './cell.ts';
import { language, t } from './words.ts';

const RETRY_MS = 1000;

export const token = stored('localStorage', 'token', '');
export const link = new Cell<'connecting' | 'up' | 'away' | 'refused'>('connecting');
/** Counts the times that anything may have changed. */
export const changes = new Cell(0);

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const sent = token.value;
  const headers = { authorization: `Bearer ${sent}`, 'accept-language': language.value, ...init.headers };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch(() => {
    throw new Error(t('Nodgate is not answering. Try again once it is back.', 'Nodgate 没有响应，请等它恢复后重试。'));
  });
  if (response.ok) return response;
  if (response.status === 401 && sent === token.value) link.value = 'refused';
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

export async function post(path: 'say' | 'press', body: Saying | Pressing): Promise<Taken> {
  return (await change('POST', path, body)).json();
}

export async function upload(file: File): Promise<FileRef> {
  const headers = { 'content-type': 'application/octet-stream' };
  const path = `uploads?name=${encodeURIComponent(file.name)}`;
  return (await request(path, { method: 'POST', headers, body: file })).json();
}

/** Reads the stream until `signal` ends it, through any number of restarts. EventSource could not send the token. */
export async function followChanges(signal: AbortSignal): Promise<void> {
  link.value = 'connecting';
  while (!signal.aborted) {
    try {
      const reader = (await request('changes', { signal })).body?.getReader();
      link.value = 'up';
      // Events say nothing but "look again", so there is nothing to parse.
      do changes.value++;
      while (reader && !(await reader.read()).done);
    } catch {}
    if (signal.aborted || isRefused()) return;
    link.value = 'away';
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

const isRefused = (): boolean => link.value === 'refused';
