// Hooks that fetch data, and fetch it again whenever the gateway reports a change.
import { useEffect, useState } from 'preact/hooks';
import { changes, get, sentenceOf } from './gateway.ts';
import { language } from './language.ts';

export interface Live<T> {
  /** The latest response. It stays while the gateway is offline. */
  data?: T;
  error?: string;
}

/** When to fetch again: whenever the gateway reports a change, never, or every so many milliseconds. */
type Refresh = 'on-change' | 'never' | number;

function useLoaded<T>(key: string, load: () => Promise<T | undefined>, when: Refresh): Live<T> {
  const [live, setLive] = useState<Live<T>>({});
  useEffect(() => {
    let isCurrent = true;
    let isLoading = false;
    // One request at a time, so that answers come in order and a burst of changes costs only one more request.
    async function refresh(): Promise<void> {
      if (isLoading) return;
      isLoading = true;
      const seen = changes.value;
      const next = await load().then(
        (data) => ({ data, error: undefined }),
        (error: unknown) => ({ error: sentenceOf(error) }),
      );
      isLoading = false;
      if (!isCurrent) return;
      setLive((last) => ({ ...last, ...next }));
      if (when === 'on-change' && seen !== changes.value) void refresh();
    }
    void refresh();
    const stop = when === 'on-change' ? changes.watch(refresh) : undefined;
    const timer = typeof when === 'number' ? setInterval(() => document.hidden || refresh(), when) : undefined;
    return () => {
      isCurrent = false;
      stop?.();
      clearInterval(timer);
    };
  }, [key, when, language.value]);
  return live;
}

/** With an empty path, nothing is asked for. */
export function useLive<T>(path: string, when: Refresh = 'on-change'): Live<T> {
  return useLoaded(path, async () => (path ? get<T>(path) : undefined), when);
}

/** The latest page first. All are fetched afresh, since new items move the page boundaries. */
export function usePages<T extends { earlier?: string }>(
  path: string,
  q = '',
  when: Refresh = 'on-change',
): Live<T[]> & { more?: () => void } {
  const [count, setCount] = useState(1);
  const live = useLoaded(
    `${path} ${count} ${q}`,
    async () => {
      const pages: T[] = [];
      let before: string | undefined;
      do {
        const page = await get<T>(`${path}?${new URLSearchParams({ ...(q && { q }), ...(before && { before }) })}`);
        pages.push(page);
        before = page.earlier;
      } while (before && pages.length < count);
      return pages;
    },
    when,
  );
  return { ...live, more: live.data?.at(-1)?.earlier ? () => setCount(count + 1) : undefined };
}
