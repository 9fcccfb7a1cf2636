// Finishing a sign-in from a phone: the address is pasted into the chat, and taken out before anything stores it.
import type { InboundMessage } from '../../../channels/contract.ts';
import type { Command } from '../../../commands/contract.ts';
import type { Core } from '../../../gateway/core.ts';
import { joined, type Text, t } from '../../../i18n/text.ts';
import type { McpServer } from '../server.ts';
import { callbackIn, hasMoreThanCallback } from './address.ts';

const COMMAND = 'mcp_pasted';

const REFUSALS: Record<string, Text> = {
  public: t(
    'That is a sign-in address. Only an owner can use it, in a private chat with me.',
    '这是登录地址，只有所有者在与我的私聊中发送才有效。',
  ),
  incomplete: t(
    'That address holds no sign-in code. Open the link, sign in, and copy the whole address of the page that comes last. It begins with `http://localhost`.',
    '这个地址里没有登录码。请先打开链接并登录，再完整复制最后那个页面的地址，它以 `http://localhost` 开头。',
  ),
  unknown: t(
    'No sign-in is waiting for that address: it is used, expired or not whole. /mcp shows the servers, and gives a new link.',
    '没有正在等待这个地址的登录：它已用过、已过期或不完整。用 /mcp 可查看各服务器并获取新链接。',
  ),
};
const WITHHELD = t(
  '_Your message was not stored, and the agent did not get it._',
  '_这条消息没有保存，也没有发给助手。_',
);
const ONLY_ADDRESS = t(
  '_Only the address in your message was used. If the rest was for the agent, send it again._',
  '_这条消息里只用到了登录地址。其余内容如果是给助手的，请重新发送。_',
);

/** Returns the command that takes the place of a message with such an address. */
export function takePaste(message: InboundMessage, servers: McpServer[], people: Core['people']): string | undefined {
  const callback = callbackIn(message.text);
  if (!callback) return undefined;
  if (!message.direct || !people.identify(message)?.owner) return `/${COMMAND} public`;
  if (!(callback.code ?? callback.error)) return `/${COMMAND} incomplete`;
  const isTaken = servers.some(({ signIn }) => signIn?.finish(callback, message.address));
  if (!isTaken) return `/${COMMAND} unknown`;
  // The rest is not passed on: an address that was broken across lines would leave part of its code there.
  const hasMore = hasMoreThanCallback(message.text) || !!message.attachments?.length;
  return `/${COMMAND} ${hasMore ? 'more' : 'taken'}`;
}

/** The outcome of an address that was taken is told when it is known. */
export const pastedCommand: Command = {
  name: COMMAND,
  guests: true,
  run: ({ args }) => {
    if (args === 'more') return { text: ONLY_ADDRESS };
    return Object.hasOwn(REFUSALS, args) ? { text: joined([REFUSALS[args], WITHHELD]) } : undefined;
  },
};
