// The app's slash commands. Those that someone else made are left alone.
import { z } from 'zod';
import type { ChannelHost } from '../contract.ts';
import { publishIfChanged } from '../kit/menu.ts';
import type { Api } from './api.ts';

const PATH = 'application/v7/app_slash_commands';
const MAX_COMMANDS = 100;

const listed = z.object({ data: z.object({ items: z.array(z.object({ command: z.string() })).nullish() }) });

export async function publishMenu(
  api: Api,
  { menu, state }: Pick<ChannelHost, 'menu' | 'state'>,
  appId: string,
  signal: AbortSignal,
): Promise<void> {
  if (menu.length === 0) return;
  await publishIfChanged(state, [appId, menu.map(({ name }) => name)], async () => {
    const present = (await api.call(PATH, listed, { signal })).data.items ?? [];
    const missing = menu.filter(({ name }) => !present.some(({ command }) => command === name));
    for (const { name, summary } of missing.slice(0, MAX_COMMANDS - present.length)) {
      const description = { default_value: summary.zh, i18n: { en_us: summary.en, zh_cn: summary.zh } };
      await api.call(PATH, z.unknown(), { json: { command: name, description }, signal });
    }
  });
}
