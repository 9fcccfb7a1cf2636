import { isDeepStrictEqual } from 'node:util';
import { both, type Text, t } from '../i18n/text.ts';
import type { HookConfig } from './schema/hooks.ts';
import { type McpServerConfig, mcpServersOf } from './schema/mcp.ts';
import type { ChannelConfig, Config } from './schema.ts';
import { Secrets, secretsInConfig } from './secrets.ts';

function listChanges(label: Text, before: readonly string[] = [], after: readonly string[] = []): Text[] {
  const only = (these: readonly string[], others: readonly string[]): string[] =>
    [...new Set(these)].filter((entry) => !others.includes(entry));
  return [
    ...only(after, before).map((entry) => t(`${label.en} added: ${entry}`, `新增${label.zh}：${entry}`)),
    ...only(before, after).map((entry) => t(`${label.en} removed: ${entry}`, `移除${label.zh}：${entry}`)),
  ];
}

function valueChange(label: Text, before: string, after: string): Text[] {
  const colon = t(': ', '：');
  return before === after ? [] : [both((language) => `${label[language]}${colon[language]}${before} → ${after}`)];
}

function channelChanges(previous: Config, next: Config, name: string): Text[] {
  const channelOf = ({ channels }: Config): (Partial<ChannelConfig> & Pick<ChannelConfig, 'defaults'>) | undefined =>
    new Map(Object.entries(channels)).get(name);
  const [before, after] = [channelOf(previous), channelOf(next)];
  const modeChanges = valueChange(
    t(`Default mode in ${name}`, `${name} 的默认模式`),
    before?.defaults.mode ?? defaultMode(previous),
    after?.defaults.mode ?? defaultMode(next),
  );
  return [
    ...listChanges(t(`Owner in ${name}`, ` ${name} 所有者`), before?.allowFrom, after?.allowFrom),
    ...listChanges(t(`Guest in ${name}`, ` ${name} 访客`), before?.guests, after?.guests),
    ...valueChange(t(`Agent in ${name}`, `${name} 的助手`), before?.agent ?? '—', after?.agent ?? '—'),
    ...(after && (before?.defaults.mode || after.defaults.mode) ? modeChanges : []),
  ];
}

function agentChanges(previous: Config, next: Config, name: string): Text[] {
  const [before, after] = [previous.agents[name], next.agents[name]];
  return [
    ...valueChange(t(`Mode of agent ${name}`, `助手 ${name} 的模式`), before?.mode ?? '—', after?.mode ?? '—'),
    ...listChanges(
      t(`Tool allowed to ${name}`, `助手 ${name} 的可用工具`),
      before?.tools.allow ?? ['*'],
      after?.tools.allow ?? ['*'],
    ),
    ...listChanges(t(`Tool denied to ${name}`, `助手 ${name} 的禁用工具`), before?.tools.deny, after?.tools.deny),
  ];
}

function hookChanges(previous: Config, next: Config): Text[] {
  const lines = ({ hooks }: Config): string[] =>
    Object.entries(hooks).flatMap(([moment, list]) =>
      list.map(({ command, tools }: HookConfig) => `${moment}${tools ? ` (${tools.join(', ')})` : ''} → ${command}`),
    );
  return listChanges(t('Hook', '钩子'), lines(previous), lines(next));
}

/** Settings are secrets, so only the fact of their change is told. */
function pluginChanges(previous: Config, next: Config): Text[] {
  const lines = ({ plugins }: Config): string[] =>
    Object.entries(plugins).map(([name, { path }]) => `${name} → ${path}`);
  const edited = Object.entries(next.plugins).filter(
    ([name, { settings }]) => !isDeepStrictEqual(previous.plugins[name]?.settings ?? settings, settings),
  );
  return [
    ...listChanges(t('Plugin', '插件'), lines(previous), lines(next)),
    ...edited.map(([name]) => t(`Settings of plugin ${name} changed`, `插件 ${name} 的设置已更改`)),
  ];
}

/** Of an address only the host is told, and of variables and headers only the fact of their change. */
function mcpChanges(previous: Config, next: Config): Text[] {
  const secrets = new Secrets();
  secrets.learn([previous, next].flatMap(secretsInConfig));
  const lineOf = ({ name, command, args, url }: McpServerConfig): string =>
    `${name} → ${url ? new URL(url).host : secrets.mask([command, ...args].join(' '))}`;
  const [before, after] = [mcpServersOf(previous), mcpServersOf(next)];
  const edited = after.filter((now) =>
    before.some((was) => lineOf(was) === lineOf(now) && !isDeepStrictEqual(was, now)),
  );
  return [
    ...listChanges(t('MCP server', ' MCP 服务器'), before.map(lineOf), after.map(lineOf)),
    ...edited.map(({ name }) => t(`Settings of MCP server ${name} changed`, `MCP 服务器 ${name} 的设置已更改`)),
  ];
}

function engineChanges({ engines: before }: Config, { engines: after }: Config): Text[] {
  return Object.keys({ ...before, ...after })
    .filter((name) => !isDeepStrictEqual(before[name], after[name]))
    .map((name) => t(`Settings of the engine ${name} changed`, `引擎 ${name} 的设置已更改`));
}

function serveChanges({ mcp: { serve: before } }: Config, { mcp: { serve: after } }: Config): Text[] {
  return (['enabled', 'port', 'mode', 'agent', 'workspace'] as const).flatMap((key) =>
    valueChange(
      t(`Access for MCP clients (${key})`, `MCP 客户端的访问设置（${key}）`),
      String(before[key] ?? '—'),
      String(after[key] ?? '—'),
    ),
  );
}

function sandboxChanges({ sandbox: before }: Config, { sandbox: after }: Config): Text[] {
  if (before.commands === after.commands) return [];
  return [
    after.commands
      ? t('Sandbox for commands turned on', '命令沙箱已开启')
      : t('Sandbox for commands turned off: they now have your full power', '命令沙箱已关闭：命令将拥有你的全部权限'),
  ];
}

function desktopChanges({ desktop: before }: Config, { desktop: after }: Config): Text[] {
  const switched = after.enabled
    ? t(
        'Desktop control turned on: the agent can see the screen, click and type',
        '桌面控制已开启：助手可以查看屏幕、点击和输入',
      )
    : t('Desktop control turned off', '桌面控制已关闭');
  return [
    ...(before.enabled === after.enabled ? [] : [switched]),
    ...valueChange(t('Display for desktop control', '桌面控制使用的显示'), before.display ?? '—', after.display ?? '—'),
  ];
}

function defaultMode(config: Config): string {
  return config.defaults.mode ?? 'ask';
}

/** Plain lines for the owner about edits to who is admitted and to what runs unasked. Escape them for Markdown. */
export function securityChanges(previous: Config, next: Config): Text[] {
  const [before, after] = [previous.approval, next.approval];
  return [
    ...Object.keys({ ...previous.channels, ...next.channels }).flatMap((name) => channelChanges(previous, next, name)),
    ...Object.keys({ ...previous.agents, ...next.agents }).flatMap((name) => agentChanges(previous, next, name)),
    ...valueChange(t('Default mode', '默认模式'), defaultMode(previous), defaultMode(next)),
    ...valueChange(t('Base of custom mode', '自定义模式的基础模式'), before.base, after.base),
    ...listChanges(t('Allow rule', '允许规则'), before.allow, after.allow),
    ...listChanges(t('Ask rule', '询问规则'), before.ask, after.ask),
    ...listChanges(t('Deny rule', '禁止规则'), before.deny, after.deny),
    ...serveChanges(previous, next),
    ...sandboxChanges(previous, next),
    ...desktopChanges(previous, next),
    ...hookChanges(previous, next),
    ...pluginChanges(previous, next),
    ...mcpChanges(previous, next),
    ...engineChanges(previous, next),
  ];
}
