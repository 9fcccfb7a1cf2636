import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Overview, SearchPage } from '../api.ts';
import { closeDrawer } from './drawer.ts';
import { channelName } from './kit/channel-names.ts';
import { Badge, matches, Search } from './kit/components.tsx';
import { Icon } from './kit/icon.tsx';
import { dateOf, isToday, t, timeOf, titleOf } from './kit/language.ts';
import { useLive } from './kit/live.ts';
import { pages } from './pages/list.ts';
import { NotificationSwitch, Preferences } from './preferences.tsx';
import { NEW_HREF, sessionHref } from './route.ts';
import { kindOf } from './session/header.tsx';

const current = (href: string): 'page' | undefined => (`${location.hash}/`.startsWith(`${href}/`) ? 'page' : undefined);

export function Sidebar({ overview }: { overview: Overview }): VNode {
  const [query, setQuery] = useState('');
  // The gateway searches all that was said. The list's own words, such as a channel's name, are matched here.
  const search = useLive<SearchPage>(query.trim() && `search?q=${encodeURIComponent(query.trim())}`).data;
  const hits = (query.trim() && search?.sessions) || [];
  const latest = overview.sessions.filter((each) =>
    matches(query, titleOf(each), channelName(each.channel), each.code),
  );
  const found = [
    ...latest.map((each) => hits.find(({ code }) => code === each.code) ?? each),
    ...hits.filter(({ code }) => !latest.some((each) => each.code === code)),
  ];
  return (
    <aside class="sidebar" aria-label={t('Sidebar', '侧栏')}>
      <div class="brand">
        <Icon name="logo" />
        <strong>Nodgate</strong>
        <a class="button small" href={NEW_HREF} onClick={closeDrawer} aria-label={t('New session', '新建会话')}>
          <Icon name="plus" />
          {t('New', '新建')}
        </a>
      </div>
      <Search label={t('Search sessions', '搜索会话')} value={query} onInput={setQuery} />
      <nav class="sessions" aria-label={t('Sessions', '会话')}>
        {found.map((session) => (
          <SessionLink key={session.code} session={session} />
        ))}
        {search?.isPartial && (
          <p class="hint">{t('Older sessions are still being indexed.', '较早的会话还在建立索引。')}</p>
        )}
        {found.length === 0 && (
          <p class="hint">
            {query
              ? t('Nothing matches', '没有匹配的结果')
              : t('Sessions from every chat show here.', '各个聊天里的会话都会显示在这里。')}
          </p>
        )}
      </nav>
      <nav class="places" aria-label={t('Pages', '页面')}>
        {pages().map(({ name, title, icon }) => (
          <a key={name} href={`#/${name}`} aria-current={current(`#/${name}`)} onClick={closeDrawer}>
            <Icon name={icon} />
            {title}
            {name === 'health' && overview.troubles > 0 && <Badge tone="bad">{overview.troubles}</Badge>}
            {name === 'jobs' && overview.runningJobs > 0 && <Badge tone="good">{overview.runningJobs}</Badge>}
          </a>
        ))}
      </nav>
      <div class="sidebar-foot">
        <span class="hint grows">v{overview.version}</span>
        <NotificationSwitch />
        <Preferences />
      </div>
    </aside>
  );
}

function SessionLink({ session }: { session: SearchPage['sessions'][number] }): VNode {
  const { code, state, activeAt, passage } = session;
  const states = {
    working: t('Working', '进行中'),
    waiting: t('Needs you', '等你处理'),
    paused: t('Paused', '已暂停'),
  };
  return (
    <a href={sessionHref(code)} aria-current={current(sessionHref(code))} onClick={closeDrawer}>
      <span class="session-title">{titleOf(session)}</span>
      {passage && passage !== session.title && <span class="passage">{passage}</span>}
      <span class="meta">
        <span class="grows">{kindOf(session)}</span>
        {state === 'idle' ? (
          <span>{isToday(activeAt) ? timeOf(activeAt) : dateOf(activeAt)}</span>
        ) : (
          <span class={`state ${state}`}>{states[state]}</span>
        )}
      </span>
    </a>
  );
}
