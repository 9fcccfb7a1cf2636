// Neutral history to chat messages.
import type {
  ChatCompletionContentPart as Part,
  ChatCompletionMessageParam as WireMessage,
} from 'openai/resources/chat/completions';
import { z } from 'zod';
import type { Image } from '../../../../system/images.ts';
import type { Dialect } from '../../catalogue/vendors.ts';
import type { AssistantBlock, Message, ResultBlock, UserBlock } from '../../contract.ts';
import { type Reader, repairHistory } from '../../history.ts';

/** The `data` of a reasoning block. `inline` is what came between `<think>` tags in the text. */
const reasoningSchema = z.object({
  text: z.string(),
  inline: z.string(),
  details: z.array(z.unknown()),
  /** Gemini's, one for each call. */
  signatures: z.array(z.string()).optional(),
});
export type Reasoning = z.output<typeof reasoningSchema>;

export function translate(messages: readonly Message[], reader: Reader, dialect: Dialect): WireMessage[] {
  return repairHistory(messages, reader).flatMap((message) =>
    message.role === 'user' ? userMessages(message.blocks) : [assistantMessage(message.blocks, dialect)],
  );
}

/** A tool message holds only text, so a result's images follow in the user's. */
function userMessages(blocks: UserBlock[]): WireMessage[] {
  const results = blocks.filter((block) => block.type === 'result').map(toolMessage);
  const parts = blocks.flatMap((block): Part[] => {
    if (block.type === 'text') return [{ type: 'text', text: block.text }];
    if (block.type === 'image') return [imagePart(block)];
    if (!block.images?.length) return [];
    const caption = `Tool output of ${block.callId}, not from the user:`;
    return [{ type: 'text', text: caption }, ...block.images.map(imagePart)];
  });
  if (!parts.length) return results;
  // Some servers accept a list of parts only for vision models.
  const isText = parts.every((part) => part.type === 'text');
  return [...results, { role: 'user', content: isText ? parts.map(({ text }) => text).join('\n\n') : parts }];
}

function toolMessage({ callId, text, failed }: ResultBlock): WireMessage {
  return { role: 'tool', tool_call_id: callId, content: failed ? `Error: ${text}` : text || '(see the image below)' };
}

function imagePart({ mediaType, base64 }: Image): Part {
  return { type: 'image_url', image_url: { url: `data:${mediaType};base64,${base64}` } };
}

function assistantMessage(blocks: AssistantBlock[], dialect: Dialect): WireMessage {
  const reasoning = reasoningSchema.safeParse(blocks.find((block) => block.type === 'reasoning')?.data).data;
  const thought = dialect.replay && reasoning?.inline ? `<think>${reasoning.inline}</think>\n\n` : '';
  const text = blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n');
  const calls = blocks
    .filter((block) => block.type === 'call')
    .map(({ id, name, input }, at) => ({
      id,
      type: 'function' as const,
      function: { name, arguments: JSON.stringify(input) },
      ...signed(reasoning?.signatures?.[at] || (at === 0 ? dialect.emptySignature : undefined)),
    }));
  return {
    role: 'assistant',
    content: thought + text,
    ...replayed(reasoning, dialect),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function signed(thought_signature: string | undefined): object {
  return thought_signature ? { extra_content: { google: { thought_signature } } } : {};
}

function replayed(reasoning: Reasoning | undefined, { replay = [], emptyReplay }: Dialect): object {
  for (const field of replay) {
    const value = field === 'reasoning_details' ? reasoning?.details : reasoning?.text;
    if (value?.length) return { [field]: value };
  }
  return replay[0] && emptyReplay !== undefined ? { [replay[0]]: emptyReplay } : {};
}
