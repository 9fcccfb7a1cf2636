import type { Feature, Parts } from './contract.ts';

export function images(_parts: Parts): Feature {
  return { tools: [] };
}
