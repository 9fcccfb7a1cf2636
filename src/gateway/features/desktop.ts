import type { Feature, Parts } from './contract.ts';

export function desktop(_parts: Parts): Feature {
  return { tools: [] };
}
