import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Overview } from '../../api.ts';
import { t } from '../kit/language.ts';

interface CommandMenu {
  element: VNode | null;
  /** The id of the entry that Enter would take. */
  active?: string;
  /** Whether the key was for the menu. */
  handleKey(event: KeyboardEvent): boolean;
}

/** Offers the commands that begin as `text` does. The focus stays in the input box. */
export function useCommandMenu(
  commands: Overview['commands'],
  text: string,
  write: (text: string) => void,
): CommandMenu {
  const [at, setAt] = useState(0);
  const [isDismissed, setDismissed] = useState(false);
  const typed = /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  const offered = typed === undefined || isDismissed ? [] : commands.filter(({ name }) => name.startsWith(typed));
  offered.sort((a, b) => Number(b.name === typed) - Number(a.name === typed));
  const chosen = offered[at];
  const active = chosen && `command-${chosen.name}`;
  useLayoutEffect(() => {
    setAt(0);
    setDismissed(false);
  }, [text]);
  useLayoutEffect(() => {
    if (active) document.getElementById(active)?.scrollIntoView({ block: 'nearest' });
  }, [active]);

  function handleKey({ key, shiftKey }: KeyboardEvent): boolean {
    if (!chosen || shiftKey) return false;
    const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[key];
    if (step !== undefined) setAt((at + step) % offered.length);
    else if (key === 'Escape') setDismissed(true);
    else if (key === 'Tab' || (key === 'Enter' && chosen.name !== typed)) write(`/${chosen.name} `);
    else return false;
    return true;
  }

  const element = chosen ? (
    <div
      id="commands"
      class="menu commands"
      role="listbox"
      aria-label={t('Commands', '命令')}
      onMouseDown={(event) => event.preventDefault()}
    >
      {offered.map(({ name, summary }) => (
        <button
          key={name}
          id={`command-${name}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={name === chosen.name}
          onClick={() => write(`/${name} `)}
        >
          <code>/{name}</code>
          <span class="grows hint">{summary}</span>
        </button>
      ))}
    </div>
  ) : null;
  return { element, active, handleKey };
}
