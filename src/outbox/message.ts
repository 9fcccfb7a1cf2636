import type { Button } from '../channels/contract.ts';
import type { Language, Text } from '../i18n/text.ts';

/** Markdown: a person's or model's own words, or the gateway's in both languages. */
export type MessageText = string | Text;

export function inLanguage(text: MessageText, language: Language): string {
  return typeof text === 'string' ? text : text[language];
}

export interface Action extends Omit<Button, 'label' | 'short'> {
  label: Text;
  short?: Text;
}

export interface Outgoing {
  text: MessageText;
  /** Sent whole before `text`, which does not go unless this did. */
  preface?: MessageText;
  buttons?: Action[][];
  /** How to answer where buttons cannot be shown. Without it, each button's command is listed. */
  typed?: Text;
  /**
   * Each of these is silent. A `remark` may also be merged or dropped under a send quota, and `progress` is shown only
   * where it can be updated in place.
   */
  tone?: 'quiet' | 'remark' | 'progress';
  /** For `progress`: it is a reply that is still being written. */
  draft?: boolean;
  /** For `progress`: it has no text, and is a reaction to the message with this event id. */
  reactTo?: string;
  /** For a revision: a remark to send in its place where messages cannot be edited. */
  brief?: Text;
  /** It is a reply that its session's history holds too. */
  recorded?: boolean;
  /** It asks nothing and brings no news, so an "ok" that follows is still meant for the card before it. */
  incidental?: boolean;
  /** It says why a command did nothing. */
  refusal?: boolean;
  /** A few words from the gateway below the text. */
  footnote?: Text;
}

/** What the gateway adds below a message. */
export type Footnote = Pick<Outgoing, 'buttons' | 'typed'> & { text: Text };

export interface OutgoingFile {
  name: string;
  data: Buffer;
}

export function inRows(actions: Action[], width: number): Action[][] {
  return actions.flatMap((_, index) => (index % width === 0 ? [actions.slice(index, index + width)] : []));
}
