import type { Feature, Parts } from './contract.ts';

export function mcpIn(_parts: Parts): Feature {
  return { tools: [] };
}
