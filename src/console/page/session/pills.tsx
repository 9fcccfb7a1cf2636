import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PillView, SessionView } from '../../api.ts';
import { Icon, type IconName } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { press } from '../kit/press.ts';

export function Pills({ view: { code, pills } }: { view: SessionView }): VNode {
  const { model, think, mode } = pills;
  return (
    <>
      {model && <Pill {...model} session={code} name="model" icon="chip" label={t('Model', '模型')} />}
      <Pill {...think} session={code} name="think" icon="bulb" label={t('Thinking', '思考强度')} />
      <Pill {...mode} session={code} name="mode" icon="shield" label={t('Mode', '审批模式')} />
    </>
  );
}

interface Props extends PillView {
  session: string;
  name: keyof SessionView['pills'];
  icon: IconName;
  label: string;
}

/** A menu rather than a `select`, where a stray arrow key would already change the mode. */
function Pill({ current, choices, session, name, icon, label }: Props): VNode {
  const [isOpen, setOpen] = useState(false);
  const pill = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const entries = (): HTMLElement[] => [...(menu.current?.querySelectorAll('button') ?? [])];
  useLayoutEffect(() => (entries().find((each) => each.ariaChecked === 'true') ?? entries()[0])?.focus(), [isOpen]);

  function close(): void {
    pill.current?.focus();
    setOpen(false);
  }
  function choose(value: string): void {
    close();
    if (value !== current.value) void press(`/${name} ${value}`, session);
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') close();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const all = entries();
    all.at((all.indexOf(event.target as HTMLElement) + step) % all.length)?.focus();
  }
  function onFocusOut({ relatedTarget }: FocusEvent): void {
    if (relatedTarget !== pill.current && !menu.current?.contains(relatedTarget as Node)) setOpen(false);
  }

  return (
    <div class="pill">
      <button
        ref={pill}
        type="button"
        title={label}
        aria-label={`${label}: ${current.label}`}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Icon name={icon} />
        <span>{current.label}</span>
      </button>
      {isOpen && (
        <div
          ref={menu}
          class="menu"
          role="menu"
          aria-label={label}
          onKeyDown={onKeyDown}
          onFocusOut={onFocusOut}
          onMouseDown={(event) => event.preventDefault()}
        >
          <p class="label">{label}</p>
          {choices.map(({ value, label }) => (
            <button
              key={value}
              type="button"
              role="menuitemradio"
              tabIndex={-1}
              aria-checked={value === current.value}
              onClick={() => choose(value)}
            >
              <span class="grows">{label}</span>
              {value === current.value && <Icon name="check" />}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
