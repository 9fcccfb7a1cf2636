import type { Feature, Parts } from './contract.ts';

export function knowledge(_parts: Parts): Feature {
  return { tools: [] };
}
