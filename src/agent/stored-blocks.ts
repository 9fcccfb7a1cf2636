// The blocks that are parsed again from a stored history, each with its parser.
// A history is never rewritten, so a parser must still accept every wording that was ever written.
import { ownWords } from '../channels/contract.ts';
import { NOTICE_TAG, notice, OUTPUT_TAG, quoted, words } from './blocks.ts';
import type { TextBlock, UserBlock } from './models/contract.ts';

// Outside text cannot carry the tags, so only the gateway's own blocks match.
const SENDER = new RegExp(`^<${NOTICE_TAG}>From the (owner|guest) (".*")\\.<`, 's');
const FILE = new RegExp(`^<${NOTICE_TAG}>(?:An attached file|A voice message)[^"]* is at (".*")\\.<`, 's');
const LATE_CALL = new RegExp(`^<${NOTICE_TAG}>The pending call (\\S+) `);
const OUTPUT = new RegExp(`^<${OUTPUT_TAG}>\\n(.*)\\n</${OUTPUT_TAG}>$`, 's');
const TAGGED = new RegExp(`^<(${NOTICE_TAG}|${OUTPUT_TAG})>`);
const QUOTE = '[In reply to:]\n';

export interface Speaker {
  name: string;
  owner: boolean;
}

export function senderNotice({ name, owner }: Speaker): TextBlock {
  return notice(`From the ${owner ? 'owner' : 'guest'} ${quoted(name)}.`);
}

export function senderIn(text: string): Speaker | undefined {
  const [, role, name] = SENDER.exec(text) ?? [];
  return name ? { name: JSON.parse(name), owner: role === 'owner' } : undefined;
}

export function fileNotice(path: string, size: string, isVoice: boolean): TextBlock {
  return notice(
    `${isVoice ? 'A voice message with no transcript' : 'An attached file'} (${size}) is at ${quoted(path)}.`,
  );
}

export function filePathIn(text: string): string | undefined {
  const path = FILE.exec(text)?.[1];
  return path && JSON.parse(path);
}

/** The same notice for a file that has moved. */
export function withFilePath(text: string, path: string): TextBlock {
  return { type: 'text', text: text.replace(quoted(filePathIn(text)), () => quoted(path)) };
}

export function quoteBlock(quote: string): TextBlock {
  return words(QUOTE + quote.replace(/^/gm, '> '));
}

/** A person can type the heading too, so every line after it must be marked as quoted. */
export function quoteIn(text: string): string | undefined {
  const quote = text.slice(QUOTE.length);
  return text.startsWith(QUOTE) && !/^(?!> )/m.test(quote) ? quote : undefined;
}

export function lateCallNotice(useId: string, which: string, state: string): TextBlock {
  return notice(`The pending call ${useId} (${which}) is now ${state}. Its result follows.`);
}

export function lateCallIn(text: string): string | undefined {
  return LATE_CALL.exec(text)?.[1];
}

/** What `lateOutput` was given. */
export function outputIn(text: string): string | undefined {
  return OUTPUT.exec(text)?.[1];
}

/** Whether a block from the mailbox came from a person's message, and not from the gateway or a program. */
export function isFromPerson(block: UserBlock): boolean {
  if (block.type !== 'text') return block.type === 'image';
  return !TAGGED.test(block.text) || SENDER.test(block.text) || FILE.test(block.text);
}

/** The text that the sender wrote. Empty for a quote, a notice or a picture. */
export function ownWordsIn(block: UserBlock): string {
  return block.type !== 'text' || TAGGED.test(block.text) || block.text.startsWith(QUOTE) ? '' : ownWords(block.text);
}

/** Whether it holds more than an owner's words and the gateway's: a result, a file, a quote, or someone else's words. */
export function isOutside(block: UserBlock): boolean {
  if (block.type !== 'text') return true;
  if (!block.text.startsWith(`<${NOTICE_TAG}>`)) return ownWordsIn(block) !== block.text;
  return FILE.test(block.text) || senderIn(block.text)?.owner === false;
}
