import type { Feature, Parts } from './contract.ts';

export function agents(_parts: Parts): Feature {
  return { tools: [] };
}
