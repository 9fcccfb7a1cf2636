import type { MessageCreateParamsStreaming as Body, Tool } from '@anthropic-ai/sdk/resources/messages';
import { isClaude } from '../catalogue/claude.ts';
import type { ModelFacts } from '../catalogue/facts.ts';
import type { ModelRequest } from '../contract.ts';
import { textBlocks } from '../history.ts';
import { nearestLevel } from '../levels.ts';
import { OUTPUT_TOKENS, wellFormedJson } from '../wire.ts';
import { isThinking, translate, type WireMessage } from './history.ts';

const MIN_THINKING_BUDGET = 1024;

/** The JSON text of a streaming request. */
export function requestBody(request: ModelRequest, facts: ModelFacts, origin: string): string {
  const messages = translate(request.messages, { origin, seesImages: facts.seesImages });
  const system = textBlocks(request.system);
  const tools = request.tools.map(
    ({ name, description, schema }): Tool => ({ name, description, input_schema: { ...schema, type: 'object' } }),
  );
  markForCache(system.at(-1) ?? tools.at(-1));
  // The cache looks only 20 blocks back from a mark, and one step with many calls can add more than that. So the end of
  // the previous request is marked too.
  markForCache(messages[messages.findLastIndex(({ role }) => role === 'assistant') - 1]?.content.at(-1));
  markForCache(messages.at(-1)?.content.at(-1));

  const body: Body = {
    model: request.model,
    stream: true,
    ...thinkingSettings(request, facts, messages),
    ...(tools.length > 0 && { tools, ...(request.forbidTools && { tool_choice: { type: 'none' } }) }),
    ...(system.length > 0 && { system }),
    messages,
  };
  return wellFormedJson(body);
}

function markForCache(block: object | undefined): void {
  if (block) Object.assign(block, { cache_control: { type: 'ephemeral' } });
}

function thinkingSettings(
  request: ModelRequest,
  facts: ModelFacts,
  messages: readonly WireMessage[],
): Pick<Body, 'max_tokens' | 'thinking' | 'output_config'> {
  const level = nearestLevel(facts, request.thinking);
  const max_tokens = Math.min(OUTPUT_TOKENS[level], facts.outputTokens ?? OUTPUT_TOKENS.off);
  if (facts.control === 'none') return { max_tokens };
  // Other makers' models speak the oldest dialect of this API.
  const isAdaptive = facts.control === 'effort' && isClaude(request.model);
  if (level === 'off' || (!isAdaptive && facts.levels.includes('off') && isMidTurnWithoutThinking(messages))) {
    return { max_tokens, thinking: { type: facts.off ?? 'disabled' } };
  }
  if (isAdaptive) {
    // Summaries keep data flowing while the model thinks, which would otherwise look like a stall.
    return { max_tokens, thinking: { type: 'adaptive', display: 'summarized' }, output_config: { effort: level } };
  }
  const share = level === 'low' ? 1 / 8 : level === 'medium' ? 1 / 4 : 1 / 2;
  const budget_tokens = Math.max(MIN_THINKING_BUDGET, Math.floor(max_tokens * share));
  return { max_tokens, thinking: { type: 'enabled', budget_tokens } };
}

/** A model with a thinking budget cannot start to think halfway through a run of tool calls. */
function isMidTurnWithoutThinking(messages: readonly WireMessage[]): boolean {
  let opening: WireMessage | undefined;
  for (const message of messages) {
    if (message.role !== 'assistant') continue;
    opening = message.content.some(({ type }) => type === 'tool_use') ? (opening ?? message) : undefined;
  }
  return opening !== undefined && !isThinking(opening.content[0]);
}
