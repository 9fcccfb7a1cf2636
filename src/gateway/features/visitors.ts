import type { Feature, Parts } from './contract.ts';

export function visitors(_parts: Parts): Feature {
  return { tools: [] };
}
