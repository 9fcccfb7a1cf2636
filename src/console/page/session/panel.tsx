import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../kit/action.tsx';
import { useDraft } from '../kit/cell.ts';

interface PanelProps {
  label: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Lies beside the conversation. It takes the focus, and Escape gives it back to the button that opened it. */
export function Panel({ label, onClose, children }: PanelProps): VNode {
  const panel = useRef<HTMLElement>(null);
  const opener = useRef(document.activeElement);
  useLayoutEffect(() => panel.current?.focus(), []);
  function onKeyDown({ key, target }: KeyboardEvent): void {
    if (key !== 'Escape' || (target as Element).closest('dialog')) return;
    (opener.current as HTMLElement | null)?.focus();
    onClose();
  }
  return (
    <aside ref={panel} class="side-panel" tabIndex={-1} aria-label={label} onKeyDown={onKeyDown}>
      {children}
    </aside>
  );
}

interface PathFormProps {
  /** The name of its draft. */
  name: string;
  label: string;
  verb: string;
  /** Resolves to whether it was taken. If not, the path stays in the box. */
  onSubmit: (path: string) => Promise<boolean>;
  children?: ComponentChildren;
}

export function PathForm({ name, label, verb, onSubmit, children }: PathFormProps): VNode {
  const path = useDraft(name, '');
  const { isRunning, run } = useAction();
  function submit(event: Event): void {
    event.preventDefault();
    if (!path.value.trim()) return;
    void run(async () => {
      if (await onSubmit(path.value.trim())) path.value = '';
    });
  }
  return (
    <form class="path-form" onSubmit={submit}>
      <input
        class="field"
        aria-label={label}
        placeholder={label}
        autocapitalize="off"
        spellcheck={false}
        value={path.value}
        onInput={({ currentTarget }) => {
          path.value = currentTarget.value;
        }}
      />
      <button type="submit" class="button" aria-disabled={isRunning || !path.value.trim()}>
        {verb}
      </button>
      {children}
    </form>
  );
}
