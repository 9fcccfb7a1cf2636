// A cell is an observable value, for state that outlives a component.
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';

export class Cell<T> {
  #value: T;
  readonly #watchers = new Set<(value: T) => void>();

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set value(value: T) {
    if (value === this.#value) return;
    this.#value = value;
    for (const watcher of [...this.#watchers]) watcher(value);
  }

  /** Returns a function that stops watching. */
  watch(watcher: (value: T) => void): () => void {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }
}

export function useCell<T>(cell: Cell<T>): T {
  const [, redraw] = useState({});
  const { value } = cell;
  useLayoutEffect(() => cell.watch(() => redraw({})), [cell]);
  useLayoutEffect(() => {
    if (cell.value !== value) redraw({});
  });
  return value;
}

/** A cell that survives a reload. Where storage is blocked or full, it still lasts as long as the page. */
export function storedCell<T>(area: 'localStorage' | 'sessionStorage', name: string, initial: T): Cell<T> {
  const key = `nodgate:${name}`;
  const cell = new Cell(initial);
  try {
    cell.value = JSON.parse(window[area].getItem(key) ?? 'null') ?? initial;
  } catch {}
  cell.watch((value) => {
    try {
      if (value === initial) window[area].removeItem(key);
      else window[area].setItem(key, JSON.stringify(value));
    } catch {}
  });
  return cell;
}

const drafts = new Map<string, Cell<unknown>>();

/** Unfinished input. It survives leaving the page and reloading it. */
export function useDraft<T>(name: string, initial: T): Cell<T> {
  const cell = useMemo(() => {
    if (!drafts.has(name)) drafts.set(name, storedCell<unknown>('sessionStorage', `draft:${name}`, initial));
    return drafts.get(name) as Cell<T>;
  }, [name]);
  useCell(cell);
  return cell;
}
