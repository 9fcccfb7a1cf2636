import type { VNode } from 'preact';
import { useEffect, useLayoutEffect } from 'preact/hooks';
import type { Overview } from '../api.ts';
import { closeDrawer, useDrawer } from './drawer.ts';
import { useCell } from './kit/cell.ts';
import { EmptyState } from './kit/components.tsx';
import { connectionState } from './kit/gateway.ts';
import { chosenLanguage, language, t, titleOf } from './kit/language.ts';
import { useLive } from './kit/live.ts';
import { Notices } from './kit/notices.tsx';
import { Locked } from './locked.tsx';
import { pages } from './pages/list.ts';
import { theme } from './preferences.tsx';
import { GUIDE_HREF, NEW_HREF, route, sessionHref } from './route.ts';
import { NewSession, Session } from './session/session.tsx';
import { Sidebar } from './sidebar.tsx';
import { useCardNotifications } from './tray/notifications.ts';
import { useUnsentReplies } from './tray/replies.ts';
import { Tray } from './tray/tray.tsx';

export function App(): VNode {
  const state = useCell(connectionState);
  const themeName = useCell(theme);
  const languageCode = useCell(language);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = themeName;
    document.documentElement.lang = t('en', 'zh-CN');
  }, [themeName, languageCode]);
  if (state === 'connecting') return <main class="alone" />;
  if (state === 'locked' || state === 'unproven') return <Locked isUnproven={state === 'unproven'} />;
  return <Console isOffline={state === 'offline'} />;
}

function Console({ isOffline }: { isOffline: boolean }): VNode {
  const { data: overview, error } = useLive<Overview>('overview');
  const path = useCell(route);
  const isOpen = useDrawer();
  const [section, code] = path;
  const page = pages().find(({ name }) => name === section);
  const session = overview?.sessions.find((each) => each.code === code);
  const waiting = overview?.tray.length ? `(${overview.tray.length}) ` : '';
  const title = page?.title ?? (session && titleOf(session));

  useLayoutEffect(closeDrawer, [path]);
  useCardNotifications(overview?.tray);
  useUnsentReplies(overview?.tray);
  useEffect(() => {
    document.title = `${waiting}${title ? `${title} · ` : ''}Nodgate`;
  }, [waiting, title]);
  useLayoutEffect(() => {
    if (overview?.language && !chosenLanguage.value) language.value = overview.language;
  }, [overview?.language]);
  useEffect(() => {
    if (!overview || section) return;
    const latest = overview.tray[0]?.session ?? overview.sessions[0];
    if (overview.isFirstRun && overview.tray.length === 0) location.replace(GUIDE_HREF);
    else location.replace(latest ? sessionHref(latest.code) : NEW_HREF);
  }, [!overview, path]);

  if (!overview) return <main class="alone">{error && <EmptyState icon="alert" title={error} />}</main>;
  return (
    <div class={isOpen ? 'shell drawer-open' : 'shell'}>
      <button type="button" class="skip button" inert={isOpen} onClick={() => document.querySelector('main')?.focus()}>
        {t('Skip to the content', '跳到正文')}
      </button>
      <Sidebar overview={overview} />
      <button
        type="button"
        class="scrim"
        tabIndex={-1}
        aria-label={t('Close the menu', '关闭菜单')}
        onClick={closeDrawer}
      />
      <main tabIndex={-1} inert={isOpen}>
        {isOffline && (
          <p class="away" role="alert">
            {t(
              'Nodgate is away. Reconnecting… What you have typed is kept.',
              'Nodgate 已断开，正在重连……已输入的内容不会丢失。',
            )}
          </p>
        )}
        {page && (
          <>
            <page.View title={page.title} />
            <div class="column dock">
              <Tray cards={overview.tray} startsFolded />
            </div>
          </>
        )}
        {!page && section && (code ? <Session key={code} code={code} overview={overview} /> : <NewSession />)}
      </main>
      <Notices />
    </div>
  );
}
