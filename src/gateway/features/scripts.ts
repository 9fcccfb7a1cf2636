import type { Feature, Parts } from './contract.ts';

export function scripts(_parts: Parts): Feature {
  return { tools: [] };
}
