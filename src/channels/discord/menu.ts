import { clipped } from '../../i18n/format.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { ChannelHost } from '../contract.ts';
import { publishIfChanged } from '../kit/menu.ts';
import type { Api } from './api.ts';

const COMMAND_NAME = /^[a-z0-9_-]{1,32}$/;
const MAX_COMMANDS = 100;
const MAX_DESCRIPTION_LENGTH = 100;
const STRING_OPTION = 3;
const IN_SERVERS_AND_DMS = [0, 1];

function described({ en, zh }: Text): object {
  const chinese = clipped(zh, MAX_DESCRIPTION_LENGTH);
  return {
    description: clipped(en, MAX_DESCRIPTION_LENGTH),
    description_localizations: { 'zh-CN': chinese, 'zh-TW': chinese },
  };
}

/** Registers the slash commands only if they have changed, because Discord limits how often they may change. */
export async function publishMenu(
  api: Api,
  { menu, state }: Pick<ChannelHost, 'menu' | 'state'>,
  application: string,
): Promise<void> {
  const argument = { type: STRING_OPTION, name: 'text', ...described(t('What follows the command', '命令后面的内容')) };
  // One invalid name would make Discord reject the whole menu.
  const commands = menu
    .filter(({ name }) => COMMAND_NAME.test(name))
    .slice(0, MAX_COMMANDS)
    .map(({ name, summary }) => ({ name, ...described(summary), contexts: IN_SERVERS_AND_DMS, options: [argument] }));
  await publishIfChanged(state, [application, commands], () =>
    api.call('put', `/applications/${application}/commands`, { body: commands }),
  );
}
