import type { Feature, Parts } from './contract.ts';

export function calendar(_parts: Parts): Feature {
  return { tools: [] };
}
