import type { Feature, Parts } from './contract.ts';

export function memory(_parts: Parts): Feature {
  return { tools: [] };
}
