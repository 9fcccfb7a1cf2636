import { normalised } from '../approval/answers.ts';
import { caseless } from '../i18n/format.ts';
import { expandHome } from '../system/paths.ts';

/** Words that are a command when they are the whole message, even with no slash. */
const BARE = new Map([
  ['stop', 'stop'],
  ['停止', 'stop'],
  ['help', 'help'],
  ['帮助', 'help'],
]);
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

/** The other names that people try for a command: a shell's, another assistant's, or its Chinese name. */
// biome-ignore format: a table
const ALIASES: Record<string, string[]> = {
  help: ['帮助', '菜单', '命令'], new: ['clear', 'reset', '新会话', '新对话', '新建'], stop: ['停止'],
  compact: ['压缩'], retry: ['重试'], more: ['更多'], sessions: ['会话'], switch: ['切换'], export: ['导出'],
  forget: ['删除会话'],
  project: ['cd', 'pwd', 'cwd', '项目'], folder: ['文件夹', '目录'], trust: ['信任'], status: ['状态'],
  pending: ['待处理'], approve: ['批准', '同意'], deny: ['拒绝'], model: ['models', '模型'], think: ['思考'],
  mode: ['模式'], tools: ['工具'], cost: ['usage', '费用', '用量'], rules: ['规则'], diff: ['改动'], undo: ['撤销'],
  redo: ['重做'], plan: ['计划'], verify: ['验证'], team: ['团队'], agent: ['agents', '智能体'], jobs: ['后台'],
  schedules: ['schedule', '定时', '定时任务', '自动任务'], knowledge: ['知识库'], memory: ['memories', '记忆'],
  inbox: ['收件箱'], skills: ['skill', '技能'], owners: ['所有者'], pair: ['配对'],
  engine: ['engines', '引擎'], resume: ['接续'],
};

/** Any message releases a chat's held replies. These words ask only for that, so the agent does not get them. */
export function asksForMore(text: string): boolean {
  return text.length < 20 && MORE.includes(normalised(text));
}

/** `/name args` in any case and width, or a bare "stop" or "help". A path such as `/tmp/a.log` is not a command. */
export function parseCommand(text: string): { name: string; args: string } | undefined {
  const bare = text.length < 20 && BARE.get(normalised(text));
  if (bare) return { name: bare, args: '' };
  const [head, typed] = /^\s*[/／]([a-zａ-ｚ_]+|\p{sc=Han}+)(?:@\w+)?(?=\s|$)/iu.exec(text) ?? [];
  if (!head || !typed) return undefined;
  const word = caseless(typed);
  const name = Object.keys(ALIASES).find((each) => ALIASES[each]?.includes(word)) ?? word;
  return { name, args: text.slice(head.length).trim() };
}

/** `/pair` is not in the list of commands, since it comes from people who are not admitted yet. */
export function isCommand(text: string, commands: readonly { name: string }[]): boolean {
  const typed = parseCommand(text)?.name;
  return typed === 'pair' || commands.some(({ name }) => name === typed);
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
