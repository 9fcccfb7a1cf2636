// What a QR sign-in needs before it runs, and saving what it brings.
import { join } from 'node:path';
import type { Credentials } from '../channels/setup-contract.ts';
import { SETUPS } from '../channels/setups.ts';
import { replaceText } from '../config/files.ts';
import { channelsOf } from '../config/schema.ts';
import type { ConfigEdit, ConfigStore } from '../config/store.ts';
import { Problem, textOf } from '../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';

/** A channel's section is not valid without its credentials, which the login has yet to fetch. */
export function placeholdersFor(channel: string): Record<string, string> {
  const typed = SETUPS.get(channel)?.fields.filter(({ choices, optional }) => !choices && !optional) ?? [];
  return Object.fromEntries(typed.map(({ key }) => [key, 'not-yet-known']));
}

/** In one write, after the `earlier` edits, so that a running gateway never sees a token without its owner. */
export function saveLogin(
  { store, home }: { store: ConfigStore; home: string },
  channel: string,
  { settings, owner }: Credentials,
  earlier: ConfigEdit[] = [],
): void {
  try {
    const isNew = owner && !channelsOf(store.refresh())[channel]?.allowFrom.includes(owner);
    store.apply([
      ...earlier,
      ...Object.entries(settings).map(([key, value]) => ({ path: ['channels', channel, key], value })),
      ...(isNew ? [{ path: ['channels', channel, 'allowFrom'], value: owner, appends: true }] : []),
    ]);
  } catch (error) {
    const unsaved = JSON.stringify({ channels: { [channel]: { ...settings, allowFrom: owner && [owner] } } }, null, 2);
    throw new Problem(joined([textOf(error), saveElsewhere(join(home, `login-${channel}.json`), unsaved)]));
  }
}

/** A token is given only once, so it goes to a file of its own or, failing that, to the screen. */
function saveElsewhere(path: string, settings: string): Text {
  try {
    replaceText(path, `${settings}\n`);
    return t(
      `The login worked, and is kept in ${path}. Move those settings into config.json.`,
      `登录已成功，凭据暂存在 ${path}。请把其中的设置移到 config.json。`,
    );
  } catch {
    const advice = t('The login worked. Put this into config.json:', '登录已成功。请把以下内容写入 config.json：');
    return joined([advice, verbatim(settings)]);
  }
}
