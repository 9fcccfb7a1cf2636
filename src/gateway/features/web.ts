import type { Feature, Parts } from './contract.ts';

export function web(_parts: Parts): Feature {
  return { tools: [] };
}
