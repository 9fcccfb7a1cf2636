import { z } from 'zod';
import { channelsOf } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';
import { caseless } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { KnownChat } from '../../outbox/chats.ts';
import { type Audience, defineTool, type Tool } from '../../tools/contract.ts';

const MAX_CANDIDATES = 20;

function idOf({ address: { channel, chat, thread } }: KnownChat): string {
  return `${channel}:${chat}${thread === undefined ? '' : `/${thread}`}`;
}

/** People choose their own names, so an id is matched first, and a name must match in full. */
function matching(requested: string, chats: KnownChat[]): KnownChat[] {
  const byId = chats.filter((chat) => idOf(chat) === requested);
  if (byId.length > 0) return byId;
  return chats.filter(
    ({ address, direct, speaker }) =>
      address.chat === requested || (direct && caseless(speaker) === caseless(requested)),
  );
}

function candidateLine(chat: KnownChat): string {
  return `${idOf(chat)}: ${chat.direct ? 'private, with' : 'a group, last heard from'} ${JSON.stringify(chat.speaker)}`;
}

function chatNamed(requested: string, chats: KnownChat[], audience: Audience): KnownChat {
  const found = matching(requested, chats);
  if (found[0] && found.length === 1) return found[0];
  const why = `${found.length > 1 ? 'Several chats are' : 'No known chat is'} named ${JSON.stringify(requested)}.`;
  if (audience !== 'private') throw new Error(`${why} Chats are listed only in an owner's private chat.`);
  const near = chats.filter((chat) => caseless(candidateLine(chat)).includes(caseless(requested)));
  const candidates = found.length > 0 ? found : [...new Set([...near, ...chats])];
  const lines = candidates.slice(0, MAX_CANDIDATES).map(candidateLine);
  const advice = 'A chat is known once someone admitted has written in it. Pass an id; if in doubt, ask which.';
  throw new Error([`${why} ${advice}`, ...lines].join('\n'));
}

function recipientLine(chat: KnownChat): Text {
  const [id, name] = [code(idOf(chat)), plain(chat.speaker)];
  return chat.direct
    ? t(`To ${name} (${id})`, `发给 ${name}（${id}）`)
    : t(`To the group ${id}, where ${name} last spoke`, `发到群 ${id}（最近发言：${name}）`);
}

export function sendMessage({ outbox, chats, config }: Pick<Core, 'outbox' | 'chats' | 'config'>): Tool {
  return defineTool({
    name: 'send_message',
    description: 'Send a message to another chat or group that has written to this bot. Only when the person asked.',
    keywords: 'send message tell forward another chat person group contact 发消息 发送 转发 告诉 联系人 群',
    input: z.object({
      chat: z
        .string()
        .trim()
        .min(1)
        .max(200)
        .describe("A person's name or a chat's id. Any other word lists the chats"),
      text: z.string().trim().min(1).max(4000),
    }),
    covers: t('any sending of a message to another chat', '向其他对话发送任何消息'),
    editable: 'text',
    plan: ({ chat: requested, text }, { audience, sessionId }) => {
      if (audience === 'guest') throw new Error('A guest cannot message other chats. send_to_inbox reaches the owner.');
      const reachable = chats.known().filter(({ address }) => channelsOf(config())[address.channel]);
      const chat = chatNamed(requested, reachable, audience);
      return {
        title: t('Send a message to another chat', '向其他对话发消息'),
        subject: idOf(chat),
        effects: [{ kind: 'send' }],
        atomic: true,
        preview: () => ({ block: { language: '', text }, lines: [recipientLine(chat)] }),
        run: () => ({
          text: `Queued for ${idOf(chat)}. You will be told if it is refused; if it has to wait, /status shows it.`,
          commit: () => void outbox.send(chat.address, { text }, { sessionId }),
        }),
      };
    },
  });
}
