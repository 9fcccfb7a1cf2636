// A request to the Responses API. Nothing is stored there, so each one holds the whole history.
import type { ResponseInputContent as Part, ResponseInputItem } from 'openai/resources/responses/responses';
import { z } from 'zod';
import type { Image } from '../../../../system/images.ts';
import type { ModelFacts } from '../../catalogue/facts.ts';
import type { AssistantBlock, ModelRequest, ResultBlock, UserBlock } from '../../contract.ts';
import { repairHistory } from '../../history.ts';
import { nearestLevel } from '../../levels.ts';
import { outputLimit, parametersOf, wellFormedJson } from '../../wire.ts';

/** The `data` of a reasoning block: every item of the reply, as it came. */
const replaySchema = z.object({ items: z.array(z.record(z.string(), z.unknown())) });
export type Replay = z.output<typeof replaySchema>;

/** The JSON text of a streaming request. */
export function responsesBody(request: ModelRequest, facts: ModelFacts, origin: string, withSummary: boolean): string {
  const level = nearestLevel(facts, request.thinking);
  // Without `strict: false`, every optional argument becomes a required one.
  const tools = request.tools.map(({ name, description, schema }) => ({
    type: 'function',
    name,
    description,
    parameters: parametersOf(schema),
    strict: false,
  }));
  // Summaries are not shown. They keep data flowing while the model thinks.
  const reasoning = level === 'off' ? { effort: 'none' } : { effort: level, ...(withSummary && { summary: 'auto' }) };
  return wellFormedJson({
    model: request.model,
    stream: true,
    store: false,
    max_output_tokens: outputLimit(level, facts),
    prompt_cache_key: request.cacheKey,
    ...(facts.control === 'effort' && { reasoning, include: ['reasoning.encrypted_content'] }),
    ...(tools.length > 0 && { tools, ...(request.forbidTools && { tool_choice: 'none' }) }),
    instructions: request.system || undefined,
    input: repairHistory(request.messages, { origin, seesImages: facts.seesImages }).flatMap((message): object[] =>
      message.role === 'user' ? userItems(message.blocks) : assistantItems(message.blocks),
    ),
  });
}

function userItems(blocks: UserBlock[]): ResponseInputItem[] {
  const results = blocks.filter((block) => block.type === 'result').map(resultItem);
  const content = blocks.flatMap((block): Part[] =>
    block.type === 'text'
      ? [{ type: 'input_text', text: block.text }]
      : block.type === 'image'
        ? [imagePart(block)]
        : [],
  );
  return content.length ? [...results, { role: 'user', content }] : results;
}

function resultItem({ callId, text, images = [], failed }: ResultBlock): ResponseInputItem {
  const words = failed ? `Error: ${text}` : text;
  const parts = [...(words ? [{ type: 'input_text' as const, text: words }] : []), ...images.map(imagePart)];
  return { type: 'function_call_output', call_id: callId, output: images.length ? parts : words };
}

function imagePart({ mediaType, base64 }: Image): Extract<Part, { type: 'input_image' }> {
  return { type: 'input_image', image_url: `data:${mediaType};base64,${base64}`, detail: 'auto' };
}

/** The model's own items go back unchanged, since its reasoning is bound to them. Other turns get no item ids. */
function assistantItems(blocks: AssistantBlock[]): object[] {
  const own = replaySchema.safeParse(blocks.find((block) => block.type === 'reasoning')?.data).data;
  if (own) {
    const ids = blocks.flatMap((block) => (block.type === 'call' ? [block.id] : []));
    return own.items.map((item) => (item.type === 'function_call' ? { ...item, call_id: ids.shift() } : item));
  }
  return blocks.flatMap((block): ResponseInputItem[] => {
    if (block.type === 'text') return [{ role: 'assistant', content: block.text }];
    if (block.type !== 'call') return [];
    return [{ type: 'function_call', call_id: block.id, name: block.name, arguments: JSON.stringify(block.input) }];
  });
}
