import type { Address } from '../../channels/contract.ts';
import type { Command } from '../../commands/contract.ts';
import { firstVerb } from '../../commands/parse.ts';
import { caseless, clipped } from '../../i18n/format.ts';
import type { Mask } from '../../i18n/mask.ts';
import { Problem, textOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { Outgoing } from '../../outbox/message.ts';
import type { SignIn } from './oauth/sign-in.ts';
import { type McpServer, startAll } from './server.ts';
import { deskOnlyLink, serverList, shortId, signedOut, signInLink, signInOutcome } from './views.ts';

const LOGIN = ['login', 'signin', 'auth', '登录'];
const LOGOUT = ['logout', 'signout', '退出', '登出', '退出登录'];
const USAGE = t(
  'Use /mcp, /mcp login <server> or /mcp logout <server>.',
  '用法：/mcp、/mcp login <服务器> 或 /mcp logout <服务器>。',
);
const NO_SIGN_IN = t(
  'That server has no sign-in: it runs on this computer, or its "headers" hold an Authorization already.',
  '这个服务器无需登录：它在本机运行，或者它的 "headers" 里已经有 Authorization。',
);

/** The name may be left out if only one server has a sign-in. */
function serverNamed(servers: McpServer[], typed: string): [McpServer, SignIn] {
  const isMeant = ({ config, signIn }: McpServer): boolean =>
    typed ? [config.name, config.id, shortId(config)].map(caseless).includes(caseless(typed)) : !!signIn;
  const exact = servers.find(({ config }) => config.id === typed);
  const [server, another] = exact ? [exact] : servers.filter(isMeant);
  if (!server || another) {
    const names = clipped(servers.map(({ config }) => config.name).join(', '), 300) || '-';
    throw new Problem(t(`Name one of the MCP servers: ${names}`, `请指定其中一个 MCP 服务器：${names}`));
  }
  if (!server.signIn) throw new Problem(NO_SIGN_IN);
  return [server, server.signIn];
}

async function logIn({ config }: McpServer, signIn: SignIn, chat: Address, mask: Mask): Promise<Outgoing> {
  try {
    const { link, deskLink } = await signIn.begin(chat);
    return mask(link) === link ? signInLink(config, link) : deskOnlyLink(config, deskLink);
  } catch (error) {
    return signInOutcome(config, { fault: textOf(error) });
  }
}

export function mcpCommand(servers: () => McpServer[], mask: Mask): Command {
  return {
    name: 'mcp',
    summary: t('MCP servers: state, sign in, sign out', '查看 MCP 服务器，登录或退出'),
    privateOnly: true,
    run: ({ args, chat }) => {
      const [verb, name] = firstVerb(args);
      if (!verb || verb === 'list') return { later: () => startAll(servers()).then(() => serverList(servers())) };
      if (![...LOGIN, ...LOGOUT].includes(verb)) throw new Problem(USAGE);
      const [server, signIn] = serverNamed(servers(), name);
      if (LOGIN.includes(verb)) return { later: () => logIn(server, signIn, chat, mask) };
      return { later: async () => signedOut(server.config, await server.signOut()) };
    },
  };
}
