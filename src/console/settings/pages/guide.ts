// The first-run guide. Each step is worked out from the present state, so it can be left and taken up again.
import { defaultEngine } from '../../../agent/engines.ts';
import { SETUPS } from '../../../channels/setups.ts';
import { channelsOf } from '../../../config/schema.ts';
import { code } from '../../../i18n/markdown.ts';
import { t } from '../../../i18n/text.ts';
import type { ConsoleParts } from '../../parts.ts';
import type { Group, Panel, SettingsPage } from '../contract.ts';
import { appsWithoutOwner, type ChatDependencies, chatApps, pairingPanel } from './chat-apps.ts';
import { providerOffers, providerPanels } from './models.ts';

type Dependencies = ChatDependencies & Pick<ConsoleParts, 'db' | 'models'>;

/** A first run has no use for a key that does not work. The other pages save without a test. */
function tested(panels: Panel[] = []): Panel[] {
  return panels.map(({ form, ...panel }) => ({ ...panel, form: form && { ...form, testsBeforeSaving: true } }));
}

/** Whether a model's reply has reached the person in this app. */
function hasReplied({ db }: Dependencies, channel: string): boolean {
  const sql = `SELECT 1 FROM outbox WHERE state = 'sent' AND address ->> 0 = ? AND content ->> 'recorded' IS 1
               ORDER BY id DESC LIMIT 1`;
  return !!db.get(sql, channel);
}

function steps(deps: Dependencies): Group[] {
  const { config, models } = deps;
  const engine = defaultEngine(config());
  const hasModel = engine !== undefined || Object.keys(config().providers).length > 0;
  const apps = [...SETUPS.keys()].filter((name) => channelsOf(config())[name]);
  const isPaired = apps.length > appsWithoutOwner(deps).length;
  const isAnswered = hasModel && isPaired && apps.some((name) => hasReplied(deps, name));
  const { panels, offers } = chatApps(deps);
  const answerer = code(engine ?? config().defaults.model ?? models.fallback().id);
  return [
    {
      title: t('Choose a model', '选择模型'),
      note: hasModel
        ? t(`${answerer} will answer.`, `将由 ${answerer} 回答。`)
        : t(
            'Pick a provider, and paste its key. The key is stored on this computer. To use Claude Code or Codex instead, choose it under All settings, Engines.',
            '选一个服务商，粘贴它的密钥。密钥只保存在这台电脑上。如果想改用 Claude Code 或 Codex，请到“全部设置”的“引擎”里选择。',
          ),
      isDone: hasModel,
      ...(hasModel ? { panels: tested(providerPanels(deps)) } : { offers: tested(providerOffers(config())) }),
    },
    {
      title: t('Connect a chat app', '接入聊天应用'),
      note: apps.length > 0 ? undefined : t('Pick the one that you use on your phone.', '选一个你手机上常用的。'),
      isDone: apps.length > 0,
      ...(apps.length > 0 ? { panels: tested(panels) } : { offers: tested(offers) }),
    },
    {
      title: t('Become its owner', '成为所有者'),
      note: isPaired ? t('The bot obeys only its owners.', '机器人只听所有者的指挥。') : undefined,
      isDone: isPaired,
      panels: apps.length > 0 && !isPaired ? [pairingPanel(deps)] : [],
    },
    {
      title: t('Get a reply on your phone', '在手机上收到回复'),
      note: isAnswered
        ? t(
            'The reply has reached your phone, so Nodgate is ready. To keep it running after a reboot, run `nodgate service install`.',
            '回复已送达你的手机，Nodgate 可以使用了。如需重启电脑后自动运行，请执行 `nodgate service install`。',
          )
        : hasModel && isPaired
          ? t(
              'Send the bot any message, such as “What can you do?”. This step is ticked when the reply has reached you.',
              '给机器人随便发条消息，比如“你能做什么？”。回复送达后，这一步会自动打勾。',
            )
          : undefined,
      isDone: isAnswered,
    },
  ];
}

export function guidePage(deps: Dependencies): SettingsPage {
  return {
    name: 'start',
    title: t('Get started', '开始使用'),
    summary: t('Four steps to a reply on your phone', '四步完成设置，在手机上收到回复'),
    groups: () => steps(deps),
  };
}
