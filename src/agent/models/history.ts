// Makes any history acceptable to a model. What a message becomes depends only on what came before it,
// so each request begins with the last one: signed thinking and the prompt cache both need that.
import type { AssistantBlock, CallBlock, Message, ResultBlock, TextBlock, UserBlock } from './contract.ts';

/** The endpoint and model that the history is sent to. */
export interface Reader {
  origin: string;
  seesImages: boolean;
}

const IMAGE_PLACEHOLDER = '(an image, which this model cannot see; read_image reads the text in its file)';
const MISSING_RESULT = { text: 'No result was recorded: outcome unknown.', failed: true };

/** The APIs refuse blank text. */
export function textBlocks(text: string): TextBlock[] {
  return /\S/.test(text) ? [{ type: 'text', text }] : [];
}

function legal(name: string, maxLength: number): string {
  return name.replace(/[^\w-]/g, '_').slice(0, maxLength) || '_';
}

/** An id that both APIs take. */
export function legalId(id: string): string {
  return legal(id, 40);
}

/**
 * Afterwards a user message comes first, last and before every assistant message; nothing is empty; each
 * call has a unique legal id, an object for input and one result; and all reasoning is the reader's own.
 */
export function repairHistory(messages: readonly Message[], reader: Reader): Message[] {
  const repairer = new HistoryRepairer(reader);
  for (const message of messages) {
    if (message.role === 'user') repairer.addUser(message.blocks);
    else repairer.addAssistant(message.blocks);
  }
  repairer.endWithUser();
  return repairer.messages;
}

class HistoryRepairer {
  readonly messages: Message[] = [];
  private readonly takenIds = new Set<string>();
  private unanswered: { id: string; wireId: string }[] = [];

  constructor(private readonly reader: Reader) {}

  /** A call that lost its result gets one, and a result that lost its call is left out. */
  addUser(given: readonly UserBlock[]): void {
    const results = given.filter((block) => block.type === 'result');
    const blocks = this.unanswered.map(({ id, wireId }): UserBlock => {
      const index = results.findIndex(({ callId }) => callId === id);
      return this.result(wireId, index < 0 ? undefined : results.splice(index, 1)[0]);
    });
    this.unanswered = [];
    for (const block of given) {
      if (block.type === 'text') blocks.push(...textBlocks(block.text));
      if (block.type === 'image')
        blocks.push(this.reader.seesImages ? block : { type: 'text', text: IMAGE_PLACEHOLDER });
    }
    if (blocks.length) this.messages.push({ role: 'user', blocks });
  }

  addAssistant(given: readonly AssistantBlock[]): void {
    this.endWithUser();
    const blocks = given.flatMap((block): AssistantBlock[] => {
      if (block.type === 'text') return textBlocks(block.text);
      if (block.type === 'call') return [this.call(block)];
      return block.origin === this.reader.origin ? [block] : [];
    });
    if (blocks.some(({ type }) => type !== 'reasoning')) this.messages.push({ role: 'assistant', blocks });
  }

  /** The model only ever speaks after a user message. */
  endWithUser(): void {
    if (this.messages.at(-1)?.role === 'user') return;
    this.addUser(this.unanswered.length ? [] : [{ type: 'text', text: '(no message)' }]);
  }

  /** Other vendors' ids can hold any character, and repeat from turn to turn. */
  private call({ id, name, input }: CallBlock): CallBlock {
    let wireId = legalId(id);
    for (let count = this.takenIds.size; this.takenIds.has(wireId); count++) wireId = legalId(`${count}_${id}`);
    this.takenIds.add(wireId);
    this.unanswered.push({ id, wireId });
    const isObject = typeof input === 'object' && input !== null && !Array.isArray(input);
    return { type: 'call', id: wireId, name: legal(name, 64), input: isObject ? input : {} };
  }

  private result(callId: string, result: ResultBlock | undefined): ResultBlock {
    const { text, failed } = result ?? MISSING_RESULT;
    const given = failed ? [] : (result?.images ?? []);
    const images = this.reader.seesImages ? given : [];
    const lines = [text, ...given.slice(images.length).map(() => IMAGE_PLACEHOLDER)].filter((line) => /\S/.test(line));
    return { type: 'result', callId, failed, images, text: lines.join('\n') || (images.length ? '' : '(no output)') };
  }
}
