// The providers' lists of models, kept in a file. All of it can be fetched again, so no failure here is an error.
import { createHash } from 'node:crypto';
import type { Logger } from 'pino';
import { z } from 'zod';
import { readText, replaceText } from '../../../config/files.ts';
import { networkReason } from '../../../system/http.ts';
import type { Endpoint } from './endpoint.ts';
import { fetchList, type ListedModel, listedSchema } from './listing.ts';

const fileSchema = z.record(z.string(), z.object({ askedAt: z.number(), models: z.array(listedSchema) }));
type SavedLists = z.output<typeof fileSchema>;

const NOTHING: readonly ListedModel[] = [];

/** Two keys can see different models at one address. */
function keyOf({ type, baseUrl, apiKey }: Endpoint): string {
  return createHash('sha256').update(`${type} ${baseUrl} ${apiKey}`).digest('hex').slice(0, 16);
}

export class ModelLists {
  #saved: SavedLists | undefined;
  readonly #fetching = new Map<string, Promise<void>>();

  constructor(
    private readonly path: string | undefined,
    private readonly log: Logger,
  ) {}

  /** The same array until the list is fetched again. */
  of(endpoint: Endpoint): readonly ListedModel[] {
    return this.#all()[keyOf(endpoint)]?.models ?? NOTHING;
  }

  /** Fetches each list that is older than `maxAgeMs`, and drops the saved lists of other providers. Never rejects. */
  async refresh(endpoints: readonly Endpoint[], maxAgeMs: number): Promise<void> {
    const due = endpoints.filter((endpoint) => {
      const askedAt = this.#all()[keyOf(endpoint)]?.askedAt;
      return askedAt === undefined || Math.abs(Date.now() - askedAt) >= maxAgeMs;
    });
    if (!due.length) return;
    await Promise.all(due.map((endpoint) => this.#fetchOnce(endpoint)));
    this.#save(endpoints.map(keyOf));
  }

  #fetchOnce(endpoint: Endpoint): Promise<void> {
    const key = keyOf(endpoint);
    const fetching = this.#fetching.get(key) ?? this.#fetch(endpoint).finally(() => this.#fetching.delete(key));
    this.#fetching.set(key, fetching);
    return fetching;
  }

  async #fetch(endpoint: Endpoint): Promise<void> {
    const models = await fetchList(endpoint).catch((error: unknown) => {
      this.log.debug({ host: new URL(endpoint.baseUrl).host, reason: networkReason(error) }, 'no list of models');
      return [...this.of(endpoint)];
    });
    this.#all()[keyOf(endpoint)] = { askedAt: Date.now(), models };
  }

  #all(): SavedLists {
    this.#saved ??= this.#read();
    return this.#saved;
  }

  #read(): SavedLists {
    try {
      return this.path ? fileSchema.parse(JSON.parse(readText(this.path))) : {};
    } catch {
      return {};
    }
  }

  #save(keys: string[]): void {
    // A provider that has never answered is asked again at the next start.
    const kept = Object.entries(this.#all()).filter(([key, { models }]) => keys.includes(key) && models.length);
    try {
      if (this.path) replaceText(this.path, JSON.stringify(Object.fromEntries(kept)));
    } catch (error) {
      this.log.debug({ reason: networkReason(error) }, 'lists of models not saved');
    }
  }
}
