// Neutral history to the API's messages. What a message becomes depends only on what came before it,
// so each request begins with the last one: signed thinking and the prompt cache both need that.
import type { ContentBlockParam, ImageBlockParam, TextBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Image } from '../../../system/images.ts';
import type { AssistantBlock, Message, ResultBlock, UserBlock } from '../contract.ts';

export interface WireMessage {
  role: 'user' | 'assistant';
  content: ContentBlockParam[];
}

/** Who will read the history. */
export interface Reader {
  origin: string;
  seesImages: boolean;
}

export function isThinking(block: ContentBlockParam | undefined): boolean {
  return block?.type === 'thinking' || block?.type === 'redacted_thinking';
}

/** The API refuses blank text. */
export function textBlocks(text: string): TextBlockParam[] {
  return /\S/.test(text) ? [{ type: 'text', text }] : [];
}

function legal(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || '_';
}

export function translate(messages: readonly Message[], reader: Reader): WireMessage[] {
  const translation = new Translation(reader);
  for (const message of messages) {
    if (message.role === 'user') translation.addUser(message.blocks);
    else translation.addAssistant(message.blocks);
  }
  translation.endWithUser();
  return translation.messages;
}

class Translation {
  readonly messages: WireMessage[] = [];
  private readonly takenIds = new Set<string>();
  private unanswered: { id: string; wireId: string }[] = [];

  constructor(private readonly reader: Reader) {}

  /** A call that lost its result gets one, and a result that lost its call is left out. */
  addUser(blocks: readonly UserBlock[]): void {
    const results = blocks.filter((block) => block.type === 'result');
    const content = this.unanswered.map(({ id, wireId }) => {
      const index = results.findIndex(({ callId }) => callId === id);
      return this.result(wireId, index < 0 ? undefined : results.splice(index, 1)[0]);
    });
    this.unanswered = [];
    for (const block of blocks) {
      if (block.type === 'text') content.push(...textBlocks(block.text));
      if (block.type === 'image') content.push(this.image(block));
    }
    if (content.length) this.messages.push({ role: 'user', content });
  }

  addAssistant(blocks: readonly AssistantBlock[]): void {
    this.endWithUser();
    const content = blocks.flatMap((block) => this.said(block));
    if (!content.every(isThinking)) this.messages.push({ role: 'assistant', content });
  }

  /** The model only ever speaks after a user message. */
  endWithUser(): void {
    if (this.messages.at(-1)?.role === 'user') return;
    this.addUser(this.unanswered.length ? [] : [{ type: 'text', text: '(no message)' }]);
  }

  private said(block: AssistantBlock): ContentBlockParam[] {
    if (block.type === 'text') return textBlocks(block.text);
    if (block.type === 'reasoning') return block.origin === this.reader.origin ? [block.data as ContentBlockParam] : [];
    const isObject = typeof block.input === 'object' && block.input !== null && !Array.isArray(block.input);
    return [
      { type: 'tool_use', id: this.claim(block.id), name: legal(block.name), input: isObject ? block.input : {} },
    ];
  }

  /** Other vendors' ids can hold any character, and repeat from turn to turn. */
  private claim(id: string): string {
    let wireId = legal(id);
    for (let count = this.takenIds.size; this.takenIds.has(wireId); count++) wireId = legal(`${count}_${id}`);
    this.takenIds.add(wireId);
    this.unanswered.push({ id, wireId });
    return wireId;
  }

  private result(wireId: string, result: ResultBlock | undefined): ContentBlockParam {
    const { text, failed, images = [] } = result ?? { text: 'No result was recorded: outcome unknown.', failed: true };
    const parts = [...textBlocks(text), ...(failed ? [] : images.map((image) => this.image(image)))];
    const content = parts.length ? parts : textBlocks('(no output)');
    return { type: 'tool_result', tool_use_id: wireId, content, ...(failed && { is_error: true }) };
  }

  private image({ mediaType, base64 }: Image): ImageBlockParam | TextBlockParam {
    if (!this.reader.seesImages) return { type: 'text', text: '(an image, which this model cannot see)' };
    return { type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } };
  }
}
