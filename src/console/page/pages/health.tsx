import type { VNode } from 'preact';
import type { HealthPage } from '../../api.ts';
import { channelName } from '../kit/channel-names.ts';
import { Badge, Page, type Tone } from '../kit/components.tsx';
import { t } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';

const KINDS: Record<string, string> = {
  channel: '渠道',
  provider: '模型服务商',
  plugin: '插件',
  'MCP server': 'MCP 服务器',
  'group robot': '群机器人',
};

export function Health({ title }: { title: string }): VNode {
  const states: Record<HealthPage['connectors'][number]['state'], [Tone, string]> = {
    up: ['good', t('Connected', '已连接')],
    down: ['bad', t('Down', '已断开')],
    connecting: ['warn', t('Connecting', '连接中')],
    idle: ['quiet', t('Idle', '空闲')],
  };
  return (
    <Page
      title={title}
      detail={t('What is connected, and what could not be delivered', '各项连接的状态，以及尚未送达的消息')}
      live={useLive<HealthPage>('health')}
    >
      {({ connectors, undelivered }) => (
        <>
          <h2 class="label">{t('Connections', '连接')}</h2>
          <ul class="rows">
            {connectors.map(({ kind, name, state, reason }) => (
              <li key={`${kind} ${name}`}>
                <div class="row-head">
                  <h3>{kind === 'channel' ? channelName(name) : name}</h3>
                  <span class="meta grows">{t(kind, KINDS[kind] ?? kind)}</span>
                  <Badge tone={states[state][0]}>{states[state][1]}</Badge>
                </div>
                {reason && <p class="hint">{reason}</p>}
              </li>
            ))}
            {connectors.length === 0 && (
              <li class="hint">
                {t('No chat app is set up. Run nodgate init.', '还没有接入聊天应用，请运行 nodgate init。')}
              </li>
            )}
          </ul>
          <h2 class="label">{t('Held messages', '未送达的消息')}</h2>
          <ul class="rows">
            {undelivered.map(({ channel, chat, count, failed, reason }) => (
              <li key={`${channel} ${chat} ${failed} ${reason}`}>
                <div class="row-head">
                  <h3>{channelName(channel)}</h3>
                  <span class="meta grows">{chat}</span>
                  <Badge tone={failed ? 'bad' : 'warn'}>
                    {failed ? t(`${count} failed`, `${count} 条发送失败`) : t(`${count} held`, `${count} 条待发送`)}
                  </Badge>
                </div>
                <p class="hint">{reason}</p>
              </li>
            ))}
            {undelivered.length === 0 && (
              <li class="hint">{t('Everything has been delivered.', '所有消息都已送达。')}</li>
            )}
          </ul>
        </>
      )}
    </Page>
  );
}
