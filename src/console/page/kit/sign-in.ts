// How a tab gets its pass. Another program may have the port at any time after the page has loaded, so from then on
// nothing secret is sent until the other end has proved itself. `src/channels/web/access.ts` is that other end.
import type { Proof, SignedIn } from '../../api.ts';
import { storedCell } from './cell.ts';

/** For a reload. No other tab can read it. */
const tabPass = storedCell('sessionStorage', 'token', '');
/** For a new tab or a bookmark. It is not renewed after a restart: a tab that an impostor served could read it. */
const browserPass = storedCell('localStorage', 'token', '');

async function sign(key: string, message: string): Promise<string> {
  const encoder = new TextEncoder();
  const cryptoKey = await crypto.subtle.importKey(
    'raw',
    encoder.encode(key),
    { name: 'HMAC', hash: 'SHA-256' },
    false,
    ['sign'],
  );
  const bytes = new Uint8Array(await crypto.subtle.sign('HMAC', cryptoKey, encoder.encode(message)));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Uses the token from the address bar, or else a stored pass. Returns nothing if refused. Throws if nobody answers. */
export async function signIn(urlToken: string | undefined, signal: AbortSignal): Promise<SignedIn | undefined> {
  for (const token of urlToken ? [urlToken] : [tabPass.value, browserPass.value].filter(Boolean)) {
    const response = await fetch('/api/sign-in', { signal, headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) continue;
    const signedIn: SignedIn = await response.json();
    if (urlToken || token === browserPass.value) browserPass.value = signedIn.pass;
    tabPass.value = signedIn.pass;
    return signedIn;
  }
  return undefined;
}

/** The current pass, if whoever answers has this key too. Throws if nobody answers. */
export async function renewPass(key: string, signal: AbortSignal): Promise<string | undefined> {
  const challenge = crypto.randomUUID();
  const response = await fetch(`/api/proof?challenge=${challenge}`, { signal });
  const answer: Partial<Proof> | null = await response.json().catch(() => null);
  if (answer?.proof !== (await sign(key, `proof ${answer?.run} ${challenge}`))) return undefined;
  tabPass.value = await sign(key, `pass ${answer.run}`);
  return tabPass.value;
}
