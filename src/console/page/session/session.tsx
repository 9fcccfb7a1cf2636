import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Overview, SessionView, SubmitResult } from '../../api.ts';
import { storedCell, useCell } from '../kit/cell.ts';
import { EmptyState, Header } from '../kit/components.tsx';
import { change, connectionState, sentenceOf } from '../kit/gateway.ts';
import { t, titleOf } from '../kit/language.ts';
import { usePages } from '../kit/live.ts';
import { Markdown } from '../kit/markdown.tsx';
import { NEW_HREF, sessionHref } from '../route.ts';
import { Tray } from '../tray/tray.tsx';
import { Composer } from './composer.tsx';
import { Conversation } from './conversation.tsx';
import { Folders } from './folders.tsx';
import { type PanelName, SessionHeader } from './header.tsx';
import { Panel } from './panel.tsx';
import { Projects } from './projects.tsx';

/** The session that this tab last began. It is used again, with its draft, until something has been said in it. */
const lastBegun = storedCell<string | undefined>('sessionStorage', 'begun', undefined);

export function Session({ code, overview }: { code: string; overview: Overview }): VNode {
  const { data: pages, error, more } = usePages<SessionView>(`sessions/${code}`);
  const [panel, setPanel] = useState<PanelName>();
  const closePanel = (): void => setPanel(undefined);
  const view = pages?.[0];
  const summary = overview.sessions.find((each) => each.code === code);
  const items = pages?.toReversed().flatMap((page) => page.items) ?? [];
  const isBlank = view && items.length === 0 && view.state === 'idle';
  return (
    <>
      {view ? (
        <SessionHeader view={view} panel={panel} onToggle={(name) => setPanel(name === panel ? undefined : name)} />
      ) : (
        <Header title={summary ? titleOf(summary) : code} />
      )}
      <div class={view && panel ? 'split with-panel' : 'split'}>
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
        {view && panel === 'folders' && (
          <Panel label={t('Folders and files', '文件夹和文件')} onClose={closePanel}>
            <Folders view={view} />
          </Panel>
        )}
        {view && panel === 'project' && (
          <Panel label={t('Projects', '项目')} onClose={closePanel}>
            <Projects view={view} />
          </Panel>
        )}
      </div>
    </>
  );
}

/** Begins a session and goes to it, so that its model, mode and project can be chosen before the first message. */
export function NewSession(): VNode {
  const [error, setError] = useState<string>();
  useEffect(() => {
    async function begin(): Promise<void> {
      const { session }: SubmitResult = await (await change('POST', 'sessions', { reuse: lastBegun.value })).json();
      lastBegun.value = session;
      if (session && location.hash === NEW_HREF) location.replace(sessionHref(session));
    }
    begin().catch((error: unknown) => setError(sentenceOf(error)));
  }, [useCell(connectionState)]);
  return (
    <>
      <Header title={t('New session', '新会话')} />
      <div class="scroller centred">{error && <EmptyState icon="alert" title={error} />}</div>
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
