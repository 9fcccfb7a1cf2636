import type { Feature, Parts } from './contract.ts';

export function plugins(_parts: Parts): Feature {
  return { tools: [] };
}
