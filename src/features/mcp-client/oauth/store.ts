// Tokens, and sign-ins that wait for their person. They are in a file of their own and not in the database, so that
// no backup or copy holds a token, and a restore cannot bring back one that has been replaced.
import { join } from 'node:path';
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
} from '@modelcontextprotocol/sdk/shared/auth.js';
import { z } from 'zod';
import { isSection } from '../../../config/fields.ts';
import { readText, replaceText } from '../../../config/files.ts';
import type { Core } from '../../../gateway/core.ts';
import { parseJson } from '../../../system/json.ts';

/** Tokens stay with the login server that issued them, whatever the MCP server names later. */
const registration = z.object({
  issuer: z.string(),
  metadata: z.custom<AuthorizationServerMetadata>(isSection).optional(),
  client: z.custom<OAuthClientInformationMixed>(isSection),
  resource: z.string().optional(),
  scope: z.string().optional(),
});

const grant = z.object({
  registration,
  accessToken: z.string(),
  refreshToken: z.string().optional(),
  expiresAt: z.number().optional(),
});

const pending = z.object({
  registration,
  link: z.string(),
  state: z.string(),
  verifier: z.string(),
  port: z.number(),
  expiresAt: z.number(),
  /** Where the outcome is told. */
  chat: z.object({ channel: z.string(), chat: z.string(), thread: z.string().optional() }).optional(),
  /** It has come back, and has yet to be exchanged for tokens. */
  code: z.string().optional(),
  /** Its tokens are stored, and the chat may not know yet. */
  isDone: z.boolean().optional(),
});

/** `settings` is a hash of the server's address and client, for which alone the rest is valid. */
const entry = z.object({ settings: z.string(), grant: grant.optional(), pending: pending.optional() });

export type Registration = z.infer<typeof registration>;
export type Grant = z.infer<typeof grant>;
export type Pending = z.infer<typeof pending>;
export type Entry = z.infer<typeof entry>;

export class SignInStore {
  readonly #path: string;
  readonly #entries = new Map<string, Entry>();

  constructor(private readonly deps: Pick<Core, 'home' | 'store' | 'log'>) {
    this.#path = join(deps.home, 'mcp-sign-ins.json');
    try {
      const text = readText(this.#path);
      const stored = text ? z.record(z.string(), entry).parse(parseJson(text)) : {};
      for (const [id, each] of Object.entries(stored)) this.#remember(id, each);
    } catch {
      deps.log.warn({ path: this.#path }, 'the sign-ins to MCP servers cannot be read, and have to be made again');
    }
  }

  get(id: string): Entry | undefined {
    return this.#entries.get(id);
  }

  set(id: string, changed: Entry): void {
    if (changed.grant || changed.pending) this.#remember(id, changed);
    else this.#entries.delete(id);
    this.#save();
  }

  /** Forgets the servers that have left the config. */
  keepOnly(ids: string[]): void {
    const gone = [...this.#entries.keys()].filter((id) => !ids.includes(id));
    for (const id of gone) this.#entries.delete(id);
    if (gone.length > 0) this.#save();
  }

  #remember(id: string, changed: Entry): void {
    const { grant, pending } = changed;
    const clientSecrets = [grant, pending].map((each) => each?.registration.client.client_secret);
    const secrets = [grant?.accessToken, grant?.refreshToken, pending?.verifier, pending?.code, ...clientSecrets];
    this.deps.store.secrets.learn(secrets.filter((secret) => secret !== undefined));
    this.#entries.set(id, changed);
  }

  /** A refresh ends the old token, so the new one must stay in use even if the disk is full. */
  #save(): void {
    try {
      replaceText(this.#path, JSON.stringify(Object.fromEntries(this.#entries)));
    } catch (error) {
      this.deps.log.error({ err: error }, 'the sign-ins to MCP servers could not be saved');
    }
  }
}
