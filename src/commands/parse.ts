import { normalised } from '../approval/answers.ts';
import { caseless } from '../i18n/format.ts';
import { expandHome } from '../system/paths.ts';

const STOP = ['stop', '停止'];
const MORE = ['more', '/more', '继续', '更多'];

/** Each verb with its synonyms. People guess at verbs, so every command accepts the same ones. */
const VERBS: Record<string, string[]> = {
  list: ['列表'],
  show: ['查看'],
  add: ['添加'],
  search: ['搜索'],
  delete: ['remove', 'forget', '删除', '移除'],
  set: ['设置'],
  test: ['测试'],
  run: ['运行'],
  pause: ['暂停'],
  resume: ['恢复'],
  history: ['记录'],
};

/** Any message releases a chat's held replies. These words ask only for that, so the agent does not get them. */
export function asksForMore(text: string): boolean {
  return text.length < 20 && MORE.includes(normalised(text));
}

/** `/name args` in any case and width, or a bare "stop". A path such as `/tmp/a.log` is not a command. */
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

/** Like `firstWord`, but a synonym is replaced by its verb. */
export function firstVerb(args: string): [verb: string, rest: string] {
  const [word, rest] = firstWord(args);
  return [Object.keys(VERBS).find((verb) => VERBS[verb]?.includes(word)) ?? word, rest];
}

/** A path as it was typed or pasted: perhaps in quotes, or with a Chinese keyboard's tilde. */
export function typedPath(typed: string): string {
  return expandHome(typed.replace(/^["'“‘](.*)["'”’]$/s, '$1').replace(/^～/, '~'));
}
