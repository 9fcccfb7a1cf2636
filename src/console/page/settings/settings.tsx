// The list of settings pages, and any one of them.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { GroupView, SettingsIndex, SettingsView } from '../../settings-api.ts';
import { useCell } from '../kit/cell.ts';
import { Page } from '../kit/components.tsx';
import { changes } from '../kit/gateway.ts';
import { Icon } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';
import { Markdown } from '../kit/markdown.tsx';
import { route } from '../route.ts';
import { Panel, Result } from './panel.tsx';
import type { Outcome } from './send.ts';

const POLL_MS = 1000;

export function Settings({ title }: { title: string }): VNode {
  const [, name] = useCell(route);
  return name ? <SettingsPage key={name} name={name} title={title} /> : <Index title={title} />;
}

function Index({ title }: { title: string }): VNode {
  return (
    <Page
      title={title}
      detail={t('Saved in config.json, and applied at once', '保存到 config.json，立即生效')}
      live={useLive<SettingsIndex>('settings')}
    >
      {({ pages }) => (
        <ul class="rows settings-index">
          {pages.map(({ name, title, summary }) => (
            <li key={name}>
              <a href={`#/settings/${name}`}>
                <span>
                  <strong>{title}</strong>
                  <span class="hint">{summary}</span>
                </span>
                <Icon name="right" />
              </a>
            </li>
          ))}
        </ul>
      )}
    </Page>
  );
}

function SettingsPage({ name, title }: { name: string; title: string }): VNode {
  const live = useLive<SettingsView>(`settings/${name}`);
  useEffect(() => {
    const timer = live.data?.isWaiting ? setInterval(() => changes.value++, POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [live.data?.isWaiting]);
  const back = (
    <a class="settings-back" href="#/settings">
      <Icon name="right" />
      {t('All settings', '全部设置')}
    </a>
  );
  return (
    <Page title={live.data?.title ?? title} detail={live.data?.summary ?? ''} live={live} tools={back}>
      {({ problem, groups }) => (
        <>
          {problem && (
            <p class="result fault verbatim" role="alert">
              {t(
                'config.json cannot be loaded, so nothing can be saved until it is fixed.',
                'config.json 无法加载，修正之前不能保存任何设置。',
              )}
              {`\n${problem}`}
            </p>
          )}
          {groups.map((group, at) => (
            <Group key={at} page={name} group={group} number={at + 1} />
          ))}
        </>
      )}
    </Page>
  );
}

function Group({ page, group, number }: { page: string; group: GroupView; number: number }): VNode {
  const { title, note, isDone, panels, offers } = group;
  const [picked, setPicked] = useState<string>();
  // The latest result is kept here, since the panel that it came from may be gone.
  const [outcome, setOutcome] = useState<Outcome>();
  const offer = offers.find(({ id }) => id === picked);
  const shown = offer ? [...panels, offer] : panels;
  const onOutcome = (next?: Outcome): void => {
    // What has just been added joins the list folded, so its result is shown below the list.
    const isAdded = next?.result.isSaved && next.panel === offer?.id;
    setOutcome(isAdded ? { ...next, panel: '' } : next);
    if (isAdded) setPicked(undefined);
  };
  const panelOf = (panel: (typeof panels)[number]): VNode => (
    <Panel
      key={panel.id}
      {...{ page, panel, onOutcome }}
      result={outcome?.panel === panel.id ? outcome.result : undefined}
      startsOpen={panel.id === picked}
    />
  );
  return (
    <section class="settings-group" aria-label={title}>
      {title && (
        <h2 class={isDone === undefined ? 'label' : 'step'}>
          {isDone === false && <span class="step-mark">{number}</span>}
          {isDone && (
            <span class="step-mark done" role="img" aria-label={t('Done', '已完成')}>
              <Icon name="check" />
            </span>
          )}
          {title}
        </h2>
      )}
      {note && (
        <div class="hint">
          <Markdown text={note} />
        </div>
      )}
      {panels.map(panelOf)}
      {offers.length > 0 && (
        <div class="buttons">
          {offers.map(({ id, title }) => (
            <button
              key={id}
              type="button"
              class="button small offer"
              aria-expanded={id === picked}
              onClick={() => setPicked(id === picked ? undefined : id)}
            >
              <Icon name="plus" />
              {title}
            </button>
          ))}
        </div>
      )}
      {offer && panelOf(offer)}
      <div role="status">
        {outcome && !shown.some(({ id }) => id === outcome.panel) && <Result result={outcome.result} />}
      </div>
    </section>
  );
}
