import type { MessageCreateParamsStreaming as Body, Tool } from '@anthropic-ai/sdk/resources/messages';
import type { ThinkingLevel } from '../../../config/schema.ts';
import type { ModelRequest } from '../contract.ts';
import { nearestLevel } from '../levels.ts';
import { isThinking, textBlocks, translate, type WireMessage } from './history.ts';
import type { ClaudeFacts } from './lineup.ts';

/** Thinking counts as output, so deeper levels get more room. */
const OUTPUT_TOKENS: Record<ThinkingLevel, number> = {
  off: 32_000,
  low: 32_000,
  medium: 32_000,
  high: 64_000,
  xhigh: 128_000,
  max: 128_000,
};

/** The JSON text of a streaming request. */
export function requestBody(request: ModelRequest, facts: ClaudeFacts, origin: string): string {
  const messages = translate(request.messages, { origin, seesImages: facts.seesImages });
  const system = textBlocks(request.system);
  const tools = request.tools.map(
    ({ name, description, schema }): Tool => ({ name, description, input_schema: { ...schema, type: 'object' } }),
  );
  markForCache(system.at(-1) ?? tools.at(-1));
  // The cache looks only 20 blocks back from a mark, which one step with many calls can outrun. So the
  // place where the last request ended is marked too.
  markForCache(messages[messages.findLastIndex(({ role }) => role === 'assistant') - 1]?.content.at(-1));
  markForCache(messages.at(-1)?.content.at(-1));

  const body: Body = {
    model: request.model,
    stream: true,
    ...thinkingSettings(nearestLevel(facts, request.thinking), facts, messages),
    ...(tools.length > 0 && { tools, ...(request.forbidTools && { tool_choice: { type: 'none' } }) }),
    ...(system.length > 0 && { system }),
    messages,
  };
  return withoutLoneSurrogates(JSON.stringify(body));
}

function markForCache(block: object | undefined): void {
  if (block) Object.assign(block, { cache_control: { type: 'ephemeral' } });
}

function thinkingSettings(
  level: ThinkingLevel,
  facts: ClaudeFacts,
  messages: readonly WireMessage[],
): Pick<Body, 'max_tokens' | 'thinking' | 'output_config'> {
  const max_tokens = Math.min(OUTPUT_TOKENS[level], facts.outputTokens);
  if (level === 'off' || (facts.thinking === 'budget' && isMidTurnWithoutThinking(messages))) {
    return { max_tokens, thinking: { type: facts.off } };
  }
  if (facts.thinking === 'adaptive') {
    // Summaries keep data flowing through a long think, which would otherwise look like a stall.
    return { max_tokens, thinking: { type: 'adaptive', display: 'summarized' }, output_config: { effort: level } };
  }
  const share = level === 'low' ? 1 / 8 : level === 'medium' ? 1 / 4 : 1 / 2;
  return { max_tokens, thinking: { type: 'enabled', budget_tokens: max_tokens * share } };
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

/**
 * Half an emoji, anywhere in a request, has it refused. `JSON.stringify` escapes only the halves that
 * stand alone, so one pass over its output finds them all. Escaped backslashes are matched to skip them.
 */
function withoutLoneSurrogates(json: string): string {
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (found) => (found === '\\\\' ? found : '\\ufffd'));
}
