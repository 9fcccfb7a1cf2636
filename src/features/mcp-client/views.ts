// What an owner reads about MCP servers.
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import { clipped, duration } from '../../i18n/format.ts';
import { plain, plainText } from '../../i18n/markdown.ts';
import { both, joined, type Text, t } from '../../i18n/text.ts';
import type { Action, Outgoing } from '../../outbox/message.ts';
import { LINK_LIFE_MS, type SignInOutcome } from './oauth/sign-in.ts';
import type { McpServer } from './server.ts';

const NO_SERVERS = t(
  'No MCP server is set up. Add one under `mcp.servers` in config.json.',
  '还没有配置 MCP 服务器。请在 config.json 的 `mcp.servers` 下添加。',
);

/** A server's name in a button, whose command has little room. */
export const shortId = ({ id }: McpServerConfig): string => id.slice(0, 48);

const nameOf = ({ name }: McpServerConfig): string => `**${plain(name)}**`;

function button(verb: 'login' | 'logout', config: McpServerConfig, label: Text): Action {
  return { label, command: `/mcp ${verb} ${shortId(config)}` };
}

const signInButtons = (config: McpServerConfig): Action[][] => [[button('login', config, t('Sign in', '登录'))]];

export function stateOf(server: McpServer): Text {
  const { health, signIn, needsSignIn } = server;
  if (signIn?.isWaiting) return t('⏳ waiting for you to sign in', '⏳ 等待你完成登录');
  if (needsSignIn) return t('🔑 needs a sign-in', '🔑 需要登录');
  if (health.state === 'down') return both((language) => `⚠️ ${plain(clipped(health.reason[language], 300))}`);
  if (health.state !== 'up') return t('⏳ starting', '⏳ 正在启动');
  const [tools, prompts] = [server.tools().length, server.prompts().length];
  const parts = [
    t(`✅ ${tools} ${tools === 1 ? 'tool' : 'tools'}`, `✅ ${tools} 个工具`),
    prompts > 0 && t(`${prompts} in /skills`, `${prompts} 个技能（见 /skills）`),
    signIn?.grant && t('signed in', '已登录'),
  ];
  return joined(parts, ' · ');
}

function actionsOf({ config, signIn, needsSignIn }: McpServer): Action[] {
  const name = clipped(config.name, 20);
  const login = signIn?.grant ? t(`Sign in again: ${name}`, `重新登录 ${name}`) : t(`Sign in: ${name}`, `登录 ${name}`);
  return [
    (needsSignIn || signIn?.grant || signIn?.isWaiting) && button('login', config, login),
    signIn?.grant && button('logout', config, t(`Sign out: ${name}`, `退出 ${name}`)),
  ].filter((action) => !!action);
}

export function serverList(servers: McpServer[]): Outgoing {
  if (servers.length === 0) return { text: NO_SERVERS, incidental: true };
  const lines = servers.map((server) => both((language) => `- ${nameOf(server.config)} ${stateOf(server)[language]}`));
  const rows = servers.map(actionsOf).filter((row) => row.length > 0);
  return {
    text: joined([t('**MCP servers**', '**MCP 服务器**'), ...lines]),
    ...(rows.length > 0 ? { buttons: rows } : { incidental: true }),
  };
}

export function signInNeeded(config: McpServerConfig): Outgoing {
  const name = nameOf(config);
  return {
    text: t(`🔑 The MCP server ${name} needs you to sign in.`, `🔑 MCP 服务器 ${name} 需要你登录。`),
    buttons: signInButtons(config),
  };
}

export function signInLink(config: McpServerConfig, link: string): Outgoing {
  const [name, host, life] = [nameOf(config), plain(new URL(link).host), duration(LINK_LIFE_MS)];
  const steps = [
    t(`🔑 Sign in to ${name} at ${host}, within ${life.en}:`, `🔑 请在 ${life.zh}内到 ${host} 登录 ${name}：`),
    both(() => `<${link}>`),
    t(
      'On a phone, the last page will not load. That is expected: copy its address, which begins with `http://localhost`, and send it here. If you cannot see the address, open the link in your browser, not inside this app.',
      '在手机上，最后一个页面会打不开，这是正常的：请复制它的地址（以 `http://localhost` 开头）发到这里。如果看不到地址，请改用浏览器打开链接，不要在本应用内打开。',
    ),
    t('On the computer that runs Nodgate, it finishes by itself.', '在运行 Nodgate 的电脑上打开，则会自动完成。'),
  ];
  return { text: joined(steps, '\n\n') };
}

/** For a link that cannot be sent, because it holds a secret of the config. */
export function deskOnlyLink(config: McpServerConfig, link: string): Outgoing {
  const name = nameOf(config);
  return {
    text: t(
      `🔑 The link of ${name} holds a secret from your config, so it is not sent. Open this on the computer that runs Nodgate:\n\n<${link}>`,
      `🔑 ${name} 的登录链接里含有配置中的密钥，因此不发送。请在运行 Nodgate 的电脑上打开：\n\n<${link}>`,
    ),
  };
}

export function signInOutcome(config: McpServerConfig, { fault, canRetry }: SignInOutcome): Outgoing {
  const name = nameOf(config);
  if (!fault)
    return {
      text: t(`✅ Signed in to ${name}. The agent can use it now.`, `✅ 已登录 ${name}，助手现在可以使用它了。`),
    };
  const lines = [
    t(`⚠️ Could not sign in to ${name}.`, `⚠️ 未能登录 ${name}。`),
    plainText(fault),
    canRetry && t('Send the address again, or open the link once more.', '请再发一次地址，或重新打开链接。'),
  ];
  return { text: joined(lines), buttons: signInButtons(config) };
}

export function signedOut(config: McpServerConfig, isRevoked: boolean): { text: Text } {
  const name = nameOf(config);
  const advice = t(
    'Its token is deleted here, but the service did not confirm its end. You can remove Nodgate in your account there.',
    '本机的令牌已删除，但对方没有确认已作废。你可以在该服务的账号设置里移除 Nodgate。',
  );
  return { text: joined([t(`Signed out of ${name}.`, `已退出 ${name}。`), !isRevoked && advice]) };
}
