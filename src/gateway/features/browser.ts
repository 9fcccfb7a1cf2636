import type { Feature, Parts } from './contract.ts';

export function browser(_parts: Parts): Feature {
  return { tools: [] };
}
