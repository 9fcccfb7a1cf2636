import { useLayoutEffect } from 'preact/hooks';
import { useCell } from './kit/cell.ts';
import { drawerOpen } from './kit/components.tsx';

/** As in shell.css. */
const NARROW = '(max-width: 800px)';

export function closeDrawer(): void {
  drawerOpen.value = false;
}

/** Whether it is open. The focus moves into it and back to its button, and Escape or a wider screen closes it. */
export function useDrawer(): boolean {
  const isOpen = useCell(drawerOpen);
  useLayoutEffect(() => {
    if (!isOpen) return;
    const open = new AbortController();
    const { signal } = open;
    addEventListener('keydown', ({ key }) => key === 'Escape' && closeDrawer(), { signal });
    matchMedia(NARROW).addEventListener('change', closeDrawer, { signal });
    document.querySelector<HTMLElement>('.sidebar a')?.focus();
    return () => {
      open.abort();
      document.querySelector<HTMLElement>('.header .narrow-only')?.focus();
    };
  }, [isOpen]);
  return isOpen;
}
