import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { dollars } from '../../../i18n/format.ts';
import type { Overview, SessionSummary, SessionView } from '../../api.ts';
import { channelName } from '../kit/channel-names.ts';
import { EmptyState, Header } from '../kit/components.tsx';
import { IconButton } from '../kit/icon.tsx';
import { t, titleOf } from '../kit/language.ts';
import { usePages } from '../kit/live.ts';
import { Markdown } from '../kit/markdown.tsx';
import { Tray } from '../tray/tray.tsx';
import { Composer } from './composer.tsx';
import { Conversation } from './conversation.tsx';
import { Folders } from './folders.tsx';

export function kindOf({ channel, kind }: SessionSummary): string {
  const kinds = { group: t('group', '群聊'), guest: t('guest', '访客'), automation: t('scheduled', '定时任务') };
  return kind === 'private' ? channelName(channel) : `${channelName(channel)} · ${kinds[kind]}`;
}

export function Session({ code, overview }: { code: string; overview: Overview }): VNode {
  const { data: pages, error, more } = usePages<SessionView>(`sessions/${code}`);
  const [showsFolders, setShowsFolders] = useState(false);
  const view = pages?.[0];
  const summary = view ?? overview.sessions.find((each) => each.code === code);
  const items = pages?.toReversed().flatMap((page) => page.items) ?? [];
  const isBlank = view && items.length === 0 && view.state === 'idle';
  return (
    <>
      <Header
        title={summary ? titleOf(summary) : code}
        detail={summary && `${kindOf(summary)} · ${code} · ${dollars(summary.usd)}`}
      >
        <IconButton
          icon="folder"
          label={t('Folders and files', '文件夹和文件')}
          expanded={showsFolders}
          onClick={() => setShowsFolders(!showsFolders)}
        />
      </Header>
      <div class={view && showsFolders ? 'split with-folders' : 'split'}>
        <div class="talk">
          {isBlank && <Welcome />}
          {view && !isBlank && <Conversation view={view} items={items} onEarlier={more} />}
          {!view && <div class="scroller centred">{error && <EmptyState icon="alert" title={error} />}</div>}
          <div class="column dock">
            <Tray cards={overview.tray} session={code} />
            {!!view?.ways.length && (
              <div class="ways meta">
                {view.ways.map((way) => (
                  <Markdown key={way} text={way} />
                ))}
              </div>
            )}
            <Composer session={code} view={view} commands={overview.commands} />
          </div>
        </div>
        {view && showsFolders && <Folders view={view} />}
      </div>
    </>
  );
}

export function NewSession({ overview }: { overview: Overview }): VNode {
  return (
    <>
      <Header title={t('New session', '新会话')} />
      <Welcome />
      <div class="column dock">
        <Tray cards={overview.tray} startsFolded />
        <Composer commands={overview.commands} />
      </div>
    </>
  );
}

function Welcome(): VNode {
  return (
    <div class="scroller centred">
      <EmptyState icon="logo" title={t('What shall we work on?', '想做点什么？')}>
        {t(
          'The agent works on this computer, and asks for your nod before anything risky.',
          '助手会在这台电脑上干活，遇到有风险的操作会先等你点头。',
        )}
      </EmptyState>
    </div>
  );
}
