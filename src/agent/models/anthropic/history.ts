// Neutral history to the API's messages.
import type { ContentBlockParam, ImageBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Image } from '../../../system/images.ts';
import type { AssistantBlock, Message, UserBlock } from '../contract.ts';
import { type Reader, repairHistory, textBlocks } from '../history.ts';

export interface WireMessage {
  role: 'user' | 'assistant';
  content: ContentBlockParam[];
}

export function isThinking(block: ContentBlockParam | undefined): boolean {
  return block?.type === 'thinking' || block?.type === 'redacted_thinking';
}

export function translate(messages: readonly Message[], reader: Reader): WireMessage[] {
  return repairHistory(messages, reader).map(({ role, blocks }) => ({ role, content: blocks.map(contentOf) }));
}

function contentOf(block: UserBlock | AssistantBlock): ContentBlockParam {
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'image':
      return imageOf(block);
    case 'reasoning':
      return block.data as ContentBlockParam;
    case 'call':
      return { type: 'tool_use', id: block.id, name: block.name, input: block.input };
    case 'result': {
      const content = [...textBlocks(block.text), ...(block.images ?? []).map(imageOf)];
      return { type: 'tool_result', tool_use_id: block.callId, content, ...(block.failed && { is_error: true }) };
    }
  }
}

function imageOf({ mediaType, base64 }: Image): ImageBlockParam {
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } };
}
