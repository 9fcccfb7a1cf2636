// The console's page for MCP servers: their health, their sign-in, and adding one.
import { type Finding, fault, ok } from '../../checks/finding.ts';
import { mcpEntries, slugOf } from '../../config/schema/mcp.ts';
import type { Config } from '../../config/schema.ts';
import type {
  ActionContext,
  KeyRoute,
  Panel,
  PanelAction,
  SettingsPage,
  Status,
} from '../../console/settings/contract.ts';
import { healthOf } from '../../console/settings/panels.ts';
import type { Core } from '../../gateway/core.ts';
import { Problem } from '../../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { callbackIn } from './oauth/address.ts';
import type { SignIn } from './oauth/sign-in.ts';
import { serversIn } from './pasted-block.ts';
import { type McpServer, type ServerDependencies, startAll } from './server.ts';
import { signedOut, stateOf } from './views.ts';

const CONNECT_WITHIN_MS = 60_000;
const SECTION = ['mcp', 'servers'];
const LOCAL = ['command', 'args', 'env'];
const REMOTE = ['url', 'headers'];
const OAUTH = ['oauth.clientId', 'oauth.clientSecret', 'oauth.scopes', 'oauth.callbackPort'];
const EITHER = ['description', 'disabledTools', 'timeout', 'roots'];
const MORE_LOCAL = ['cwd', ...EITHER];
const MORE_REMOTE = ['proxy', 'type', ...EITHER, ...OAUTH];

const OFF: Status = { tone: 'quiet', text: t('Off', '已停用') };
const NOT_STARTED: Status = { tone: 'quiet', text: t('Starts on first use', '用到时启动') };
const HOW_TO_ADD = t(
  "The quickest way to add one is to paste the block from the server's README.",
  '最快的添加方式，是把服务器 README 里的配置粘贴进来。',
);
const SIGN_OUT_FIRST = t(
  'Sign out of this server first. Its token is never sent through a new proxy.',
  '请先退出该服务器的登录。已保存的令牌不会经由新的代理发送。',
);

async function connect(server: McpServer): Promise<Text> {
  // A failure is kept in its health.
  await server.start(AbortSignal.timeout(CONNECT_WITHIN_MS)).catch(() => {});
  return stateOf(server);
}

async function beginSignIn(signIn: SignIn, mask: Core['mask']): Promise<Text> {
  const { link, deskLink } = await signIn.begin();
  const address = `<${mask(link) === link ? link : deskLink}>`;
  const how = t(
    'Open this link and sign in. If the last page does not load, paste its address above.',
    '请打开这个链接并登录。如果最后的页面打不开，请把它的地址粘贴到上面。',
  );
  return joined([how, verbatim(address)], '\n\n');
}

async function finishSignIn(server: McpServer, typed: string): Promise<Finding> {
  const callback = callbackIn(typed);
  const outcome = callback && (await server.signIn?.finish(callback));
  if (!outcome)
    return fault(
      t(
        'That is not the address at which this sign-in ended. Copy all of it: it begins with http://localhost.',
        '这不是本次登录最后到达的地址。请完整复制，它以 http://localhost 开头。',
      ),
    );
  if (outcome.fault) return fault(outcome.fault);
  await startAll([server]);
  return ok(t('Signed in.', '已登录。'));
}

function actionsOf(server: McpServer, mask: Core['mask']): PanelAction[] {
  const { signIn, config, needsSignIn } = server;
  const actions: (PanelAction | false | undefined)[] = [
    signIn?.isWaiting && {
      id: 'finish',
      label: t('Finish', '完成登录'),
      input: { label: t("The last page's address", '最后那个页面的地址'), placeholder: 'http://localhost:…' },
      run: ({ input }) => finishSignIn(server, input),
    },
    { id: 'connect', label: t('Test the connection', '测试连接'), run: () => connect(server) },
    signIn && {
      id: 'sign-in',
      label: signIn.grant ? t('Sign in again', '重新登录') : t('Sign in', '登录'),
      isPrimary: needsSignIn,
      run: () => beginSignIn(signIn, mask),
    },
    signIn?.grant && {
      id: 'sign-out',
      label: t('Sign out', '退出登录'),
      run: async () => signedOut(config, await server.signOut()).text,
    },
  ];
  return actions.filter((action) => !!action);
}

function stateIn(server: McpServer | undefined): Pick<Panel, 'status' | 'note' | 'isWaiting'> {
  if (!server) return { status: OFF };
  const { health, signIn, needsSignIn } = server;
  const isWaiting = health.state === 'connecting' || signIn?.isWaiting;
  if (signIn?.isWaiting) return { status: { tone: 'warn', text: t('Waiting for the sign-in', '等待登录') }, isWaiting };
  if (needsSignIn) return { status: { tone: 'warn', text: t('Needs a sign-in', '需要登录') } };
  if (health.state === 'idle')
    return { status: signIn?.grant ? { tone: 'good', text: t('Signed in', '已登录') } : NOT_STARTED };
  return { ...healthOf(health), ...(health.state === 'up' && { note: stateOf(server) }), isWaiting };
}

export function mcpSettings(
  { config, mask, signIns }: Pick<ServerDependencies, 'config' | 'mask' | 'signIns'>,
  servers: () => McpServer[],
): SettingsPage {
  const named = (name: string): McpServer | undefined => servers().find((server) => server.config.name === name);

  const panels = (): Panel[] =>
    mcpEntries(config()).map(({ section, name, entry }) => {
      const server = entry.disabled ? undefined : named(name);
      const remote = entry.serverUrl ? ['serverUrl', 'headers'] : REMOTE;
      return {
        id: JSON.stringify([...section, name]),
        title: verbatim(name),
        ...stateIn(server),
        isFolded: true,
        actions: server && actionsOf(server, mask),
        form: {
          path: [...section, name],
          keys: [...(entry.command ? LOCAL : remote), 'disabled'],
          advanced: entry.command ? MORE_LOCAL : MORE_REMOTE,
          isRemovable: true,
        },
      };
    });

  const paste = async ({ input, save }: ActionContext): Promise<Finding> => {
    const entries = serversIn(input);
    const names = entries.map(([name]) => name);
    const taken = names.find((name) => mcpEntries(config()).some((entry) => entry.name === name));
    if (taken !== undefined)
      throw new Problem(
        t(
          `There is already a server named ${taken}. Remove it first, or change the name in the block.`,
          `已经有名为 ${taken} 的服务器。请先移除它，或修改配置中的名称。`,
        ),
      );
    save(entries.map(([name, value]) => ({ path: [...SECTION, name], value })));
    await startAll(names.flatMap((name) => named(name) ?? []));
    return ok(t(`Added: ${names.join(', ')}`, `已添加：${names.join('、')}`));
  };

  const offers: Panel[] = [
    {
      id: 'paste',
      title: t('Paste a block', '粘贴配置'),
      note: t(
        "From the server's README, or another client's config. A `command` in it is run on this computer, as you.",
        '可以来自服务器的 README，或其他客户端的配置。其中的 `command` 会以你的身份在这台电脑上运行。',
      ),
      actions: [
        {
          id: 'paste',
          label: t('Add', '添加'),
          input: { label: t('The block', '配置内容'), placeholder: '{ "mcpServers": { … } }', isLong: true },
          isPrimary: true,
          run: paste,
        },
      ],
    },
    {
      id: 'remote',
      title: t('By address', '填写地址'),
      form: { path: SECTION, newName: '', keys: REMOTE, advanced: MORE_REMOTE },
    },
    {
      id: 'local',
      title: t('By command', '填写命令'),
      form: { path: SECTION, newName: '', keys: LOCAL, advanced: MORE_LOCAL },
    },
  ];

  /** A token belongs to its server's address, and is dropped with it. So only a proxy can take it elsewhere. */
  const borrowedKeys = (draft: Config): KeyRoute[] =>
    mcpEntries(draft).flatMap(({ section, name, entry }) => {
      const key = signIns.get(slugOf(name))?.grant?.accessToken;
      return key ? [{ key, path: [...section, name, 'proxy'], to: [entry.proxy], advice: SIGN_OUT_FIRST }] : [];
    });

  return {
    name: 'mcp',
    title: t('MCP servers', 'MCP 服务器'),
    summary: t('Tools from other programs and services', '来自其他程序和服务的工具'),
    borrowedKeys,
    groups: () => [{ title: t('Servers', '服务器'), note: HOW_TO_ADD, panels: panels(), offers }],
  };
}
