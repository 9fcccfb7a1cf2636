// A hook runs before and after a call that the gate has cleared. It can block the call or add a note, but never approve one.
import type { Text } from '../i18n/text.ts';
import type { CallContext, ToolResult } from './contract.ts';

export interface HookedCall {
  tool: string;
  input: unknown;
  context: CallContext;
}

/** Neither method may reject. Notes are for the model. A reason to block is plain text, for the model and the person. */
export interface ToolHook {
  appliesTo(tool: string): boolean;
  before(call: HookedCall, signal: AbortSignal): Promise<{ block?: Text; notes: string[] }>;
  after(call: HookedCall, result: ToolResult, signal: AbortSignal): Promise<string[]>;
}
