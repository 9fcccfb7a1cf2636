// The command panel of private chats and groups. A tap puts the command into the input box.
import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import type { ChannelHost } from '../contract.ts';
import { publishIfChanged } from '../kit/menu.ts';
import type { Api } from './api.ts';

/** Tells our panel from those that the bot's owner made. */
const REMARK = 'nodgate';
const MAX_ITEMS = 20;
const MAX_NAME_LENGTH = 14;
/** QQ allows 30, and is reported to count a Chinese character as two. */
const MAX_DESCRIPTION_LENGTH = 15;

/** A bot has at most 20 panels, which is one page. */
const listed = z.object({
  records: z.array(z.object({ panel_id: z.string(), panel: z.object({ remark: z.string().catch('') }) })).nullish(),
});

export async function publishMenu(
  api: Api,
  { menu, state }: Pick<ChannelHost, 'menu' | 'state'>,
  appId: string,
  signal: AbortSignal,
): Promise<void> {
  // /help comes first, since it lists the commands that do not fit.
  const items = menu
    .toSorted((a, b) => Number(b.name === 'help') - Number(a.name === 'help'))
    .map(({ name, summary }) => ({
      type: 'command',
      name: `/${name}`,
      desc: clipped(summary.zh, MAX_DESCRIPTION_LENGTH),
    }))
    .filter(({ name }) => name.length <= MAX_NAME_LENGTH)
    .slice(0, MAX_ITEMS);
  if (items.length === 0) return;
  const panel = { items, remark: REMARK };
  await publishIfChanged(state, [appId, panel], async () => {
    for (const scope of ['c2c', 'group']) {
      const { records } = await api.call(`/v2/panels?scope=${scope}`, listed, { signal });
      const id = records?.find((each) => each.panel.remark === REMARK)?.panel_id;
      if (id)
        await api.call(`/v2/panels/${encodeURIComponent(id)}`, z.unknown(), { method: 'PUT', json: { panel }, signal });
      else await api.call('/v2/panels', z.unknown(), { json: { scope, target_type: 'all', panel }, signal });
    }
  });
}
