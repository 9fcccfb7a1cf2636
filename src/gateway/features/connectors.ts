import type { Feature, Parts } from './contract.ts';

export function connectors(_parts: Parts): Feature {
  return { tools: [] };
}
