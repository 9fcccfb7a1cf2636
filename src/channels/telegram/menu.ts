import { clipped } from '../../i18n/format.ts';
import type { ChannelHost } from '../contract.ts';
import type { Api } from './api.ts';

const COMMAND_NAME = /^[a-z0-9_]{1,32}$/;
const MAX_COMMANDS = 100;
const MAX_DESCRIPTION_LENGTH = 256;

/** Sets the `/` menu: Chinese for apps set to Chinese, English for the rest. */
export async function publishMenu(api: Api, menu: ChannelHost['menu'], signal: AbortSignal): Promise<void> {
  // One invalid name would make Telegram reject the whole menu.
  const shown = menu.filter(({ name }) => COMMAND_NAME.test(name)).slice(0, MAX_COMMANDS);
  for (const language of ['en', 'zh'] as const) {
    const commands = shown.map(({ name, summary }) => ({
      command: name,
      description: clipped(summary[language] || name, MAX_DESCRIPTION_LENGTH),
    }));
    await api.call('setMyCommands', { commands, ...(language !== 'en' && { language_code: language }) }, { signal });
  }
}
