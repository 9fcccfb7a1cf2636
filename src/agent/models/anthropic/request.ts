import type {
  MessageCreateParamsStreaming as Body,
  BetaTool as Tool,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { isClaude, writesNotes } from '../catalogue/claude.ts';
import type { ModelFacts } from '../catalogue/facts.ts';
import type { Dialect } from '../catalogue/vendors.ts';
import type { ModelRequest } from '../contract.ts';
import { textBlocks } from '../history.ts';
import { nearestLevel } from '../levels.ts';
import { OUTPUT_TOKENS, wellFormedJson } from '../wire.ts';
import { isThinking, translate, type WireMessage } from './history.ts';

const MIN_THINKING_BUDGET = 1024;
const NOTES_BETA = 'thinking-display-updates-2026-08-18';

interface Target {
  facts: ModelFacts;
  dialect: Dialect;
  origin: string;
  /** Whether to ask Claude for its progress notes, and for calls to stream as they are written. */
  withExtras: boolean;
}

export interface WireRequest {
  /** The JSON text of a streaming request. */
  body: string;
  beta: string | undefined;
  /** Whether the reply's thinking blocks will hold only progress notes. */
  hasNotes: boolean;
}

export function wireRequest(request: ModelRequest, target: Target): WireRequest {
  const messages = translate(request.messages, { origin: target.origin, seesImages: target.facts.seesImages });
  const system = textBlocks(request.system);
  // Otherwise the stream is silent while a long file is written.
  const eager = target.withExtras && isClaude(request.model) && { eager_input_streaming: true };
  const tools = request.tools.map(
    ({ name, description, schema }): Tool => ({
      name,
      description,
      input_schema: { ...schema, type: 'object' },
      ...eager,
    }),
  );
  markForCache(system.at(-1) ?? tools.at(-1));
  // The cache looks only 20 blocks back from a mark, and one step with many calls can add more than that. So the end of
  // the previous request is marked too.
  markForCache(messages[messages.findLastIndex(({ role }) => role === 'assistant') - 1]?.content.at(-1));
  markForCache(messages.at(-1)?.content.at(-1));

  const settings = thinkingSettings(request, target, messages);
  const { thinking } = settings;
  const asksForNotes = thinking?.type === 'adaptive' && thinking.display === 'updates';
  const body = wellFormedJson({
    model: request.model,
    stream: true,
    ...settings,
    ...(tools.length > 0 && { tools, ...(request.forbidTools && { tool_choice: { type: 'none' } }) }),
    ...(system.length > 0 && { system }),
    messages,
  });
  return {
    body,
    beta: asksForNotes ? NOTES_BETA : undefined,
    hasNotes: asksForNotes || thinking?.type === 'between_tools',
  };
}

function markForCache(block: object | undefined): void {
  if (block) Object.assign(block, { cache_control: { type: 'ephemeral' } });
}

function thinkingSettings(
  request: ModelRequest,
  { facts, dialect, withExtras }: Target,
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
    // Summaries are not shown. They keep data flowing while the model thinks.
    const display = withExtras && writesNotes(request.model) ? 'updates' : 'summarized';
    return { max_tokens, thinking: { type: 'adaptive', display }, output_config: { effort: level } };
  }
  const effort = dialect.readsOutputEffort && facts.control === 'effort' && { output_config: { effort: level } };
  if (effort && !facts.levels.includes('off')) return { max_tokens, ...effort };
  const share = level === 'low' ? 1 / 8 : level === 'medium' ? 1 / 4 : 1 / 2;
  const budget_tokens = Math.max(MIN_THINKING_BUDGET, Math.floor(max_tokens * share));
  return { max_tokens, thinking: { type: 'enabled', budget_tokens }, ...effort };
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
