import { asTyped } from '../../../channels/list.ts';
import { SETUPS } from '../../../channels/setups.ts';
import { checkChannel } from '../../../checks/channel.ts';
import { type Finding, ok } from '../../../checks/finding.ts';
import { channelsOf } from '../../../config/schema.ts';
import { joined, type Text, t, verbatim } from '../../../i18n/text.ts';
import type { ConsoleParts } from '../../parts.ts';
import type { Group, Panel, Row, SettingsPage } from '../contract.ts';
import type { Logins } from '../logins.ts';
import { healthOf, instructions, optionalSections } from '../panels.ts';

export interface ChatDependencies extends Pick<ConsoleParts, 'config' | 'connectors' | 'people' | 'pairing'> {
  logins: Logins;
}

const NO_OWNER = { tone: 'warn', text: t('No owner yet', '还没有所有者') } as const;

export function appsWithoutOwner({ config, people }: ChatDependencies): string[] {
  const owners = people.owners();
  return [...SETUPS.keys()].filter(
    (name) => channelsOf(config())[name] && !owners.some((id) => id.startsWith(`${name}:`)),
  );
}

export function chatApps(deps: ChatDependencies): Pick<Group, 'panels' | 'offers'> {
  const { config, connectors, logins } = deps;
  const [running, ownerless] = [connectors.all().filter(({ kind }) => kind === 'channel'), appsWithoutOwner(deps)];
  const all = [...SETUPS].map(([name, { name: title, where, fields }]) => {
    const isOn = !!channelsOf(config())[name];
    const { status, note } = healthOf(running.find((each) => each.name === name)?.health);
    const panel: Panel = {
      id: `channels.${name}`,
      title,
      status: status?.tone === 'good' && ownerless.includes(name) ? NO_OWNER : status,
      note: isOn ? note : instructions(where),
      form: {
        path: ['channels', name],
        keys: [...fields.map(({ key }) => key), ...(isOn ? ['allowFrom', 'guests'] : [])],
        advanced: 'rest',
        choices: Object.fromEntries(fields.flatMap(({ key, choices }) => (choices ? [[key, choices]] : []))),
        test: (draft) => checkChannel(draft, name),
      },
    };
    return { ...logins.addTo(panel, name), isOn };
  });
  return optionalSections(all);
}

export function pairingPanel(deps: ChatDependencies): Panel {
  const { code } = deps.pairing;
  const [message, ...elsewhere] = code ? asTyped(`pair ${code}`, deps.config()) : [];
  const advice = appsWithoutOwner(deps).map((name) => SETUPS.get(name)?.onceConnected);
  const how: Text = message
    ? t(
        'Send this to the bot from your phone. It works once, within ten minutes.',
        '请用手机把下面这条消息发给机器人。十分钟内有效，只能用一次。',
      )
    : t('Whoever sends the bot a pairing code becomes an owner.', '把配对码发给机器人的人会成为所有者。');
  return {
    id: 'pairing',
    note: joined([...advice, how, ...elsewhere.map(verbatim)], '\n\n'),
    code: message,
    // A code expires without an event.
    isWaiting: message !== undefined,
    actions: [
      {
        id: 'code',
        label: message ? t('Get a new code', '换一个配对码') : t('Get a pairing code', '获取配对码'),
        isPrimary: !message,
        run: () => void deps.pairing.issue(),
      },
    ],
  };
}

function ownerRows({ people }: ChatDependencies): Row[] {
  const paired = people.paired();
  return people.owners().map((id) => {
    const [channel = '', person = ''] = id.split(/:(.*)/s);
    const app = SETUPS.get(channel)?.name ?? verbatim(channel);
    const name = paired.find((each) => each.id === id)?.name;
    if (name === undefined)
      return { id, title: person, detail: joined([app, t('listed in its settings', '在该应用的设置中')], ' · ') };
    const remove = (): Finding => {
      people.unpair(id);
      return ok(t('Removed.', '已移除。'));
    };
    return {
      ...{ id, title: name || person },
      detail: joined([app, verbatim(person), t('paired', '已配对')], ' · '),
      actions: [{ id: `unpair ${id}`, label: t('Remove', '移除'), removes: name || person, run: remove }],
    };
  });
}

export function chatAppsPage(deps: ChatDependencies): SettingsPage {
  return {
    name: 'chat-apps',
    title: t('Chat apps', '聊天应用'),
    summary: t('Bots, QR sign-in, pairing, owners and guests', '机器人、扫码登录、配对、所有者与访客'),
    groups: () => [
      { title: t('Apps', '应用'), ...chatApps(deps) },
      {
        title: t('Owners', '所有者'),
        note: t(
          "An owner chats, approves and changes settings. A guest may only chat, and is added in the app's settings above.",
          '所有者可以聊天、审批和修改设置。访客只能聊天，请在上面各应用的设置中添加。',
        ),
        panels: [{ ...pairingPanel(deps), rows: ownerRows(deps) }],
      },
      { title: t('Delivery', '消息送达'), panels: [{ id: 'delivery', form: { path: [], keys: ['forwardHeld'] } }] },
    ],
  };
}
