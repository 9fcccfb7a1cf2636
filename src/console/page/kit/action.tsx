// Every button that changes something is an `ActionButton`. It acts once, and only on what the person saw under it.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { confirm, type Question, withErrorToast } from './notices.tsx';

/** Longer than a double click, and than it takes to notice that something has changed. */
export const STABLE_AFTER_MS = 700;

let lastActedAt = Number.NEGATIVE_INFINITY;

export interface ActionState {
  isRunning: boolean;
  /** Does nothing while an earlier call runs. An error is shown as a toast. Resolves to whether `work` succeeded. */
  run(work: () => unknown): Promise<boolean>;
}

/** For a form's submit. A button needs only `ActionButton`. */
export function useAction(): ActionState {
  // The ref changes at once, and the state only with the next render.
  const running = useRef(false);
  const [isRunning, setRunning] = useState(false);
  async function run(work: () => unknown): Promise<boolean> {
    if (running.current) return false;
    running.current = true;
    setRunning(true);
    lastActedAt = performance.now();
    const isDone = await withErrorToast(async () => work());
    lastActedAt = performance.now();
    running.current = false;
    setRunning(false);
    return isDone;
  }
  return { isRunning, run };
}

interface Props {
  /** It must name its target by an id, never by a position or a name that two can share. It may throw. */
  act: () => unknown;
  /** Asked first. As a function, it can fetch what to say. */
  ask?: Question | (() => Promise<Question>);
  disabled?: boolean;
  class?: string;
  /** For a button whose content does not say enough. */
  label?: string;
  children: ComponentChildren;
}

/** Give it, or its row, the target's id as its `key`. */
export function ActionButton({ act, ask, disabled, class: style = 'button small', label, children }: Props): VNode {
  const button = useRef<HTMLButtonElement>(null);
  const top = useRef<number>(undefined);
  const { isRunning, run } = useAction();
  // It rests for a moment after it has acted or moved, or if it appears just after an action, as Resume does after Pause.
  const [restsSince, setRestsSince] = useState(() => (performance.now() - lastActedAt < STABLE_AFTER_MS ? 1 : 0));
  useLayoutEffect(() => {
    const now = button.current?.offsetTop;
    if (top.current && top.current !== now) setRestsSince(performance.now());
    top.current = now;
  });
  useEffect(() => {
    const timer = restsSince ? setTimeout(() => setRestsSince(0), STABLE_AFTER_MS) : undefined;
    return () => clearTimeout(timer);
  }, [restsSince]);
  const isReady = !disabled && !isRunning && !restsSince;

  function onClick({ detail }: MouseEvent): void {
    if (!isReady || detail > 1) return;
    void run(async () => {
      if (ask && !(await confirm(typeof ask === 'function' ? await ask() : ask))) return;
      await act();
      setRestsSince(performance.now());
    });
  }
  return (
    <button
      ref={button}
      type="button"
      class={style}
      aria-label={label}
      title={label}
      aria-disabled={!isReady}
      onClick={onClick}
    >
      {children}
    </button>
  );
}
