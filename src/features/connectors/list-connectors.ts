import { z } from 'zod';
import type { Connector } from '../../gateway/connectors.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';

const FOR_GUESTS = "Connectors are the owner's own business, and are not listed where a guest has spoken.";
const STATES = { idle: 'no fault known, connects when needed', connecting: 'connecting', up: 'up', down: 'down' };

/** Addresses are removed from a reason, because they can hold a secret that `mask` does not know. */
function lineOf({ kind, name, health }: Connector, withReason: boolean, mask: Core['mask']): string {
  const line = `${kind} ${name}: ${STATES[health.state]}`;
  if (health.state !== 'down' || !withReason) return line;
  const reason = mask(health.reason.en).replace(/\b[a-z]+:\/\/\S+/gi, '[address]');
  return `${line}. ${clipped(reason.replace(/\s+/g, ' '), 300)}`;
}

export function listConnectors({ connectors, mask }: Pick<Core, 'connectors' | 'mask'>): Tool {
  return defineTool({
    name: 'list_connectors',
    description: 'List the chat apps, model providers, group robots, plugins and MCP servers, with their health.',
    keywords: 'connector connection integration channel provider health status 连接 渠道 服务商 机器人 插件 状态',
    input: z.object({}),
    plan: (_, { audience }) => ({
      title: t('List connectors', '查看连接状态'),
      subject: '',
      effects: [],
      run: () => {
        if (audience === 'guest') return { text: FOR_GUESTS, failed: true };
        const lines = connectors.all().map((connector) => lineOf(connector, audience === 'private', mask));
        return { text: lines.join('\n') };
      },
    }),
  });
}
