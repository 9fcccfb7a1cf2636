import type { Feature, Parts } from './contract.ts';

export function checklist(_parts: Parts): Feature {
  return { tools: [] };
}
