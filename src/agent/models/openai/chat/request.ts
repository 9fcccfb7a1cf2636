import type { ThinkingLevel } from '../../../../config/schema.ts';
import type { ModelFacts } from '../../catalogue/facts.ts';
import type { Dialect } from '../../catalogue/vendors.ts';
import type { ModelRequest } from '../../contract.ts';
import { textBlocks } from '../../history.ts';
import { nearestLevel } from '../../levels.ts';
import { outputLimit, parametersOf, wellFormedJson } from '../../wire.ts';
import { translate } from './history.ts';

/** The JSON text of a streaming request. */
export function chatBody(request: ModelRequest, facts: ModelFacts, dialect: Dialect, origin: string): string {
  const hasTools = request.tools.length > 0 && !(request.forbidTools && dialect.lacksToolChoice);
  const level = nearestLevel(facts, hasTools && facts.thinksOnlyInResponses ? 'off' : request.thinking);
  const tools = request.tools.map(({ name, description, schema }) => ({
    type: 'function',
    function: { name, description, parameters: parametersOf(schema) },
  }));
  return wellFormedJson({
    model: request.model,
    stream: true,
    stream_options: { include_usage: true },
    [dialect.lengthField ?? 'max_tokens']: outputLimit(level, facts),
    ...thinkingFields(level, facts, dialect),
    ...dialect.extras?.(request.model, hasTools),
    ...(hasTools && { tools, ...(request.forbidTools && { tool_choice: 'none' }) }),
    messages: [
      ...textBlocks(request.system).map(({ text }) => ({ role: 'system', content: text })),
      ...translate(request.messages, { origin, seesImages: facts.seesImages }, dialect),
    ],
  });
}

function thinkingFields(level: ThinkingLevel, { control }: ModelFacts, dialect: Dialect): object | undefined {
  if (control === 'none') return undefined;
  if (level === 'off') return dialect.off;
  if (control === 'switch') return dialect.on;
  return { ...dialect.on, ...(dialect.effort?.(level) ?? { reasoning_effort: level }) };
}
