// A server asks the person something while a call runs: to fill in a form, or to visit a link. Only an owner answers.
import type { ElicitRequestParams, ElicitRequestURLParams, ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import type { Address } from '../../../channels/contract.ts';
import type { Core } from '../../../gateway/core.ts';
import { clipped } from '../../../i18n/format.ts';
import { code, plain } from '../../../i18n/markdown.ts';
import { t, verbatim } from '../../../i18n/text.ts';
import type { RunningCall } from '../running-call.ts';
import { type Dialogue, Form, MAX_FIELDS, refusalOf } from './form.ts';

const MAX_QUESTIONS = 20;
const MAX_LINK_LENGTH = 2000;

const ASKED_IN_PRIVATE = t('Waiting for an owner to answer in their private chat.', '正在等待所有者在私聊中答复。');
const ANSWER_WITH_CODE = t(
  'To type an answer, begin with `/answer` and the code at the top.',
  '如需输入回答，请以 `/answer` 加上方的编号开头。',
);
const NOTES = {
  accept: undefined,
  decline:
    'The server asked the person something on a card, and they declined. Do not answer for them, or call again unasked.',
  cancel: 'The server asked the person something on a card, which was not answered in time.',
};

export type ElicitationDependencies = Pick<Core, 'liveCards' | 'people' | 'chats' | 'outbox' | 'mask'>;

/** Why the request cannot be shown, if it cannot. */
function faultOf(params: ElicitRequestParams): string | undefined {
  if (params.mode !== 'url')
    return Object.keys(params.requestedSchema.properties).length > MAX_FIELDS
      ? `its form has over ${MAX_FIELDS} fields`
      : undefined;
  const url = URL.canParse(params.url) ? new URL(params.url) : undefined;
  // On a card, https://bank.example@evil.example would read as the bank.
  const isPlain = url && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  return isPlain && url.href.length <= MAX_LINK_LENGTH ? undefined : 'its link is not a plain web address';
}

/** The gateway never opens the link. */
async function visit({ url }: ElicitRequestURLParams, { ask }: Dialogue): Promise<ElicitResult> {
  const { host, href } = new URL(url);
  const lines = [
    t(
      `It wants you to open a page at ${code(host)}. Do so only if you trust that site.`,
      `它请你打开 ${code(host)} 上的页面。请只在信任该网站时打开。`,
    ),
    verbatim(`<${href}>`),
  ];
  const decision = await ask({ lines, form: { kind: 'confirm', yes: t('Done', '已完成'), no: t('Decline', '拒绝') } });
  return decision.kind === 'approve' ? { action: 'accept' } : refusalOf(decision);
}

/** A link can tie an account to whoever opens it, and a question of unknown origin may be about another chat's task. */
function chatFor(deps: ElicitationDependencies, { context }: RunningCall, isPrivate: boolean): Address | undefined {
  const { address, audience } = context;
  if (!isPrivate || audience === 'private') return address;
  const chats = deps.people.ownersChats();
  const chat = chats.find(({ channel }) => channel === address.channel) ?? chats[0];
  if (chat) deps.outbox.send(address, { text: ASKED_IN_PRIVATE, tone: 'quiet' });
  return chat;
}

/**
 * The protocol does not say which call a question belongs to, so `calls` are all that are under way. Their timeouts are
 * held meanwhile. The card is void once they have all ended, or when `signal` aborts.
 */
export async function askPerson(
  deps: ElicitationDependencies,
  server: string,
  params: ElicitRequestParams,
  calls: RunningCall[],
  signal: AbortSignal,
): Promise<ElicitResult> {
  const asker = calls.findLast(({ context }) => context.audience === 'private') ?? calls.at(-1);
  if (!asker) return { action: 'cancel' };
  const sessions = new Set(calls.map(({ context }) => context.sessionId));
  const fault = ++asker.questions > MAX_QUESTIONS ? `it has asked ${MAX_QUESTIONS} times` : faultOf(params);
  const address = fault ? undefined : chatFor(deps, asker, params.mode === 'url' || sessions.size > 1);
  if (!address) {
    asker.note = `The server's question was not shown to the person: ${fault ?? 'no owner has a private chat'}.`;
    return { action: 'cancel' };
  }

  const ended = new AbortController();
  void Promise.all(calls.map((call) => call.ended)).then(() => ended.abort());
  const until = AbortSignal.any([signal, ended.signal]);
  const message = clipped(deps.mask(params.message), 1500);
  const common = {
    title: t(`MCP ${server} asks`, `MCP ${server} 的请求`),
    subject: `${server}: ${clipped(message, 100)}`,
    from: asker.context.audience === 'guest' ? t("For a guest's task", '来自访客的任务') : undefined,
  };
  const intro = message
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => verbatim(plain(line)));
  // A plain message answers only a card of the writer's own session.
  const needsCode = address !== asker.context.address || asker.context.audience === 'guest';
  const dialogue: Dialogue = {
    language: () => deps.chats.language(address),
    mask: deps.mask,
    ask: ({ lines, ...question }) => {
      const how = needsCode && question.form.kind === 'question' && ANSWER_WITH_CODE;
      const content = { ...common, ...question, lines: [...intro, ...lines, how].filter((line) => !!line) };
      return deps.liveCards.ask(content, { ...asker.context, address }, until);
    },
  };

  const resumes = calls.map((call) => call.pause());
  // The server may give up, and end the call, before the card has closed.
  asker.note = NOTES.cancel;
  try {
    const result = await (params.mode === 'url'
      ? visit(params, dialogue)
      : new Form(params.requestedSchema, dialogue).fill());
    asker.note = NOTES[result.action];
    return result;
  } finally {
    for (const resume of resumes) resume();
  }
}
