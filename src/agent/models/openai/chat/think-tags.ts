import type { Message } from '../../contract.ts';

const OPEN = '<think>';
const CLOSE = '</think>';

/** Some servers open the text with the reasoning, in tags that can be split between any two pieces. */
export class ThinkTags {
  thought = '';
  #state: 'undecided' | 'thinking' | 'after' | 'text' = 'undecided';
  #held = '';

  /** Returns what may be shown of this piece. */
  add(piece: string): string {
    if (this.#state === 'text') return piece;
    if (this.#state === 'thinking') return this.#think(piece);
    const start = (this.#held + piece).trimStart();
    const isUndecided = this.#state === 'undecided';
    this.#held = isUndecided && OPEN.startsWith(start) ? start : '';
    if (!start || this.#held) return '';
    const opens = isUndecided && start.startsWith(OPEN);
    this.#state = opens ? 'thinking' : 'text';
    return opens ? this.#think(start.slice(OPEN.length)) : start;
  }

  /** The text that an opening tag began, if no closing one has come. */
  get unclosed(): string {
    return this.#state === 'thinking' ? OPEN + this.thought : '';
  }

  /** What was held back for a tag that never came. */
  end(): string {
    const held = this.#held;
    this.#held = '';
    return held;
  }

  #think(piece: string): string {
    const searched = Math.max(0, this.thought.length - CLOSE.length);
    this.thought += piece;
    const close = this.thought.indexOf(CLOSE, searched);
    if (close < 0) return '';
    const rest = this.thought.slice(close + CLOSE.length);
    this.thought = this.thought.slice(0, close);
    this.#state = 'after';
    return this.add(rest);
  }
}

/**
 * A chat template can put the opening tag in the prompt, so that the text has reasoning and then only `</think>`.
 * Returns nothing where the tag may be one that the answer mentions: too much text is better than too little.
 */
export function splitAtLoneClose(
  text: string,
  hasOtherReasoning: boolean,
  hasCalls: boolean,
): { thought: string; answer: string } | undefined {
  const at = text.indexOf(CLOSE);
  if (at < 0) return undefined;
  const [thought, rest] = [text.slice(0, at), text.slice(at + CLOSE.length)];
  const parts = { thought, answer: rest.trimStart() };
  const endsLine = /^[ \t]*(\r?\n|$)/.test(rest);
  if (!thought.trim()) return endsLine || hasOtherReasoning ? parts : undefined;
  if (hasOtherReasoning || thought.includes(OPEN) || endsInCode(thought) || !(parts.answer || hasCalls))
    return undefined;
  const tail = thought.slice(-20);
  const followsSentence = /[.!?。！？…] ?$|\n$/.test(tail) && !/[:：]\s*$/.test(tail);
  const beginsSentence = endsLine || /^([^\s,.;，。、]| [A-Z])/.test(rest);
  // A mention in English has a space before it.
  return (followsSentence || /[A-Za-z0-9]$/.test(tail)) && beginsSentence ? parts : undefined;
}

/** Whether the task's own messages or results hold the closing tag, which the answer may then quote in any way. */
export function isTagInTask(messages: readonly Message[]): boolean {
  const lastAnswer = messages.findLastIndex(
    ({ role, blocks }) => role === 'assistant' && !blocks.some(({ type }) => type === 'call'),
  );
  return messages
    .slice(lastAnswer + 1)
    .some(
      ({ role, blocks }) => role === 'user' && blocks.some((block) => 'text' in block && block.text.includes(CLOSE)),
    );
}

function endsInCode(text: string): boolean {
  const isOpen = (within: string, mark: string): boolean => within.split(mark).length % 2 === 0;
  return isOpen(text, '```') || isOpen(text.slice(text.lastIndexOf('\n') + 1).replaceAll('```', ''), '`');
}
