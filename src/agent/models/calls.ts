// The calls of a reply, as every API streams them: an id, a name, and JSON in pieces.
import { randomBytes } from 'node:crypto';
import { parseJson } from '../../system/json.ts';
import type { CallBlock, ModelRequest } from './contract.ts';
import { unreadable } from './errors.ts';
import { legalId } from './history.ts';

export interface CallDraft {
  id: string;
  name: string;
  json: string;
}

/** Whether the arguments are a finished JSON object. */
export function isWhole({ json }: CallDraft): boolean {
  return json.trimEnd().endsWith('}') && parseJson(json) !== undefined;
}

/**
 * Returns a function that finishes each call of one reply, with an id that is new in its conversation. Arguments that
 * are not JSON stay text, which no tool accepts: the model is told so, and can try again.
 */
export function callFinisher({ messages }: ModelRequest): (draft: CallDraft) => CallBlock {
  const earlier = messages.flatMap((message) => (message.role === 'assistant' ? message.blocks : []));
  const taken = new Set(earlier.flatMap((block) => (block.type === 'call' ? [block.id] : [])));
  return ({ id: given, name, json }) => {
    if (!name) throw unreadable('a tool call with no name');
    const id = legalId(given) === given && !taken.has(given) ? given : `call_${randomBytes(12).toString('hex')}`;
    taken.add(id);
    return { type: 'call', id, name, input: json.trim() ? (parseJson(json) ?? json) : {} };
  };
}
