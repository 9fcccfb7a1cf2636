import type { Feature, Parts } from './contract.ts';

export function hooks(_parts: Parts): Feature {
  return { tools: [] };
}
