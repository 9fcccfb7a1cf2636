import { z } from 'zod';
import * as field from './fields.ts';
import { positive, proxy } from './schema-shared.ts';

const PROVIDER_TYPES = ['anthropic'] as const;

const provider = z.strictObject({
  type: field.choice(PROVIDER_TYPES).describe("The API it speaks. May be left out when it is the provider's name."),
  apiKey: field.token.optional().describe('The API key.'),
  baseUrl: field.root.optional().describe("The API's address, if not the usual one."),
  proxy,
  models: field.list(field.text).default([]).describe('Ids of the models that it serves.'),
  stallSeconds: positive.default(90).describe('How long a silent request is waited for.'),
});

export const providers = field.named(provider, PROVIDER_TYPES);

export type ProviderConfig = z.output<typeof provider>;
