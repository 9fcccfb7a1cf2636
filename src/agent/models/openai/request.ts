import type { ThinkingLevel } from '../../../config/schema.ts';
import type { ModelFacts } from '../catalogue/facts.ts';
import type { Dialect } from '../catalogue/vendors.ts';
import type { ModelRequest } from '../contract.ts';
import { textBlocks } from '../history.ts';
import { nearestLevel } from '../levels.ts';
import { OUTPUT_TOKENS, wellFormedJson } from '../wire.ts';
import { translate } from './history.ts';

/** The JSON text of a streaming request. */
export function requestBody(request: ModelRequest, facts: ModelFacts, dialect: Dialect, origin: string): string {
  const level = nearestLevel(facts, request.thinking);
  const hasTools = request.tools.length > 0 && !(request.forbidTools && dialect.lacksToolChoice);
  const tools = request.tools.map(({ name, description, schema }) => ({
    type: 'function',
    function: { name, description, parameters: { properties: {}, ...schema, type: 'object' } },
  }));
  return wellFormedJson({
    model: request.model,
    stream: true,
    stream_options: { include_usage: true },
    ...lengthLimit(level, facts, dialect),
    ...thinkingFields(level, facts, dialect),
    ...dialect.extras?.(request.model, hasTools),
    ...(hasTools && { tools, ...(request.forbidTools && { tool_choice: 'none' }) }),
    messages: [
      ...textBlocks(request.system).map(({ text }) => ({ role: 'system', content: text })),
      ...translate(request.messages, { origin, seesImages: facts.seesImages }, dialect),
    ],
  });
}

/** Some vendors count the room for the reply against the context. */
function lengthLimit(level: ThinkingLevel, { outputTokens, contextTokens }: ModelFacts, dialect: Dialect): object {
  if (!outputTokens) return {};
  const tokens = Math.min(OUTPUT_TOKENS[level], outputTokens, Math.floor(contextTokens / 4));
  return { [dialect.lengthField ?? 'max_tokens']: tokens };
}

function thinkingFields(level: ThinkingLevel, { control }: ModelFacts, dialect: Dialect): object | undefined {
  if (control === 'none') return undefined;
  if (level === 'off') return dialect.off;
  if (control === 'switch') return dialect.on;
  return { ...dialect.on, ...(dialect.effort?.(level) ?? { reasoning_effort: level }) };
}
