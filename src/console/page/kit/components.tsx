// Small components that several pages share.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Action, CallState } from '../../api.ts';
import { ActionButton } from './action.tsx';
import { Cell, useCell } from './cell.ts';
import { Icon, IconButton, type IconName } from './icon.tsx';
import { t } from './language.ts';
import type { Live } from './live.ts';
import { press } from './press.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'quiet';

/** On a narrow screen the sidebar is a drawer. */
export const drawerOpen = new Cell(false);

export function Header({
  title,
  detail,
  children,
}: {
  title: string;
  detail?: ComponentChildren;
  children?: ComponentChildren;
}): VNode {
  const toggle = (): void => {
    drawerOpen.value = !drawerOpen.value;
  };
  return (
    <header class="header">
      <IconButton
        icon="menu"
        class="narrow-only"
        label={t('Menu', '菜单')}
        expanded={useCell(drawerOpen)}
        onClick={toggle}
      />
      <div class="header-words">
        <h1>{title}</h1>
        {detail && <div class="header-detail">{detail}</div>}
      </div>
      {children}
    </header>
  );
}

interface PageProps<T> {
  title: string;
  detail: string;
  live: Live<T>;
  tools?: ComponentChildren;
  children: (data: T) => ComponentChildren;
}

export function Page<T>({ title, detail, live, tools, children }: PageProps<T>): VNode {
  return (
    <>
      <Header title={title} detail={detail} />
      <div class="scroller">
        <div class="column page" aria-busy={!live.data && !live.error}>
          {tools}
          {live.data ? children(live.data) : live.error && <EmptyState icon="alert" title={live.error} />}
        </div>
      </div>
    </>
  );
}

export function EmptyState({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export const NoMatch = (): VNode => <EmptyState icon="search" title={t('Nothing matches', '没有匹配的结果')} />;

export function EarlierButton({ onClick, label }: { onClick?: () => void; label?: string }): VNode | null {
  if (!onClick) return null;
  return (
    <button type="button" class="button small earlier" onClick={onClick}>
      {label ?? t('Show earlier ones', '查看更早的内容')}
    </button>
  );
}

export function MoreButton({ onClick }: { onClick?: () => void }): VNode {
  return <EarlierButton onClick={onClick} label={t('Show more', '显示更多')} />;
}

/** A `details` whose content exists only while it is open, so that it can fetch, or be long. */
export function Disclosure(props: {
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}): VNode {
  const [isOpen, setOpen] = useState(props.startsOpen ?? false);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{props.summary}</summary>
      {isOpen && <div class="row-more">{props.children}</div>}
    </details>
  );
}

/** Stands in for data that has not come, or says why it will not. */
export function Pending({ live: { data, error } }: { live: Live<unknown> }): VNode | null {
  if (error) return <p class="fault">{error}</p>;
  if (data) return null;
  return (
    <p class="busy meta" aria-busy="true">
      <Icon name="ring" />
      {t('Loading…', '正在加载……')}
    </p>
  );
}

export function Badge({ tone = 'quiet', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Search({
  label,
  value,
  onInput,
}: {
  label: string;
  value: string;
  onInput: (value: string) => void;
}): VNode {
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}

export function matches(query: string, ...texts: string[]): boolean {
  const text = texts.join(' ').toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** If `about` names a thing, a destructive action first asks for confirmation with that name. */
export function Actions({
  actions,
  session,
  about,
}: {
  actions: Action[];
  session?: string;
  about?: string;
}): VNode | null {
  if (actions.length === 0) return null;
  return (
    <div class="buttons">
      {actions.map(({ label, command, style, isOver }) => (
        <ActionButton
          key={command}
          class={`button small ${style ?? ''}`}
          disabled={isOver}
          ask={about && style === 'danger' ? { verb: label, name: about } : undefined}
          act={() => press(command, session)}
        >
          {label}
        </ActionButton>
      ))}
    </div>
  );
}

interface DeleteProps {
  name: string;
  act: () => unknown;
  verb?: string;
  /** Markdown, for the question. */
  detail?: string;
}

export function DeleteButton({ name, act, detail, verb = t('Delete', '删除') }: DeleteProps): VNode {
  return (
    <ActionButton class="icon-button" label={`${verb} ${name}`} ask={{ verb, name, detail }} act={act}>
      <Icon name="trash" />
    </ActionButton>
  );
}

export function callState(state: CallState): { word: string; tone: Tone; icon: IconName } {
  const states: Record<CallState, [string, Tone, IconName]> = {
    waiting: [t('Waiting', '等待中'), 'warn', 'clock'],
    running: [t('Running', '运行中'), 'good', 'ring'],
    done: [t('Done', '已完成'), 'good', 'check'],
    failed: [t('Failed', '失败'), 'bad', 'alert'],
    unknown: [t('Cut off', '被中断'), 'warn', 'question'],
    refused: [t('Refused', '不允许'), 'bad', 'close'],
    denied: [t('Denied', '已拒绝'), 'bad', 'close'],
    void: [t('Cancelled', '已作废'), 'quiet', 'close'],
  };
  const [word, tone, icon] = states[state];
  return { word, tone, icon };
}

/** A key that an input method is using. Safari ends the composition first, and only the code 229 tells. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}
