import type { Feature, Parts } from './contract.ts';

export function messaging(_parts: Parts): Feature {
  return { tools: [] };
}
