import type { Feature, Parts } from './contract.ts';

export function instructions(_parts: Parts): Feature {
  return { tools: [] };
}
