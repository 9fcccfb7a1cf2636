import { normalised } from '../approval/answers.ts';
import { caseless } from '../i18n/format.ts';

const STOP = ['stop', '停止'];
const MORE = ['more', '/more', '继续', '更多'];

/** Any message fetches what was held. These are sent for that alone. */
export function asksForMore(text: string): boolean {
  return text.length < 20 && MORE.includes(normalised(text));
}

/** `/name args` in any case and width, or a bare "stop". A path such as `/tmp/a.log` is no command. */
export function parseCommand(text: string): { name: string; args: string } | undefined {
  if (text.length < 20 && STOP.includes(normalised(text))) return { name: 'stop', args: '' };
  const [head, name] = /^\s*[/／]([a-zａ-ｚ_]+)(?:@\w+)?(?=\s|$)/i.exec(text) ?? [];
  return head && name ? { name: caseless(name), args: text.slice(head.length).trim() } : undefined;
}

/** The first word, in lower case, and the rest as it was written. */
export function firstWord(args: string): [word: string, rest: string] {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
  return [caseless(word), rest];
}
