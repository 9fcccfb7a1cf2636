import type { Feature, Parts } from './contract.ts';

export function skills(_parts: Parts): Feature {
  return { tools: [] };
}
