import type { Feature, Parts } from './contract.ts';

export function automations(_parts: Parts): Feature {
  return { tools: [] };
}
