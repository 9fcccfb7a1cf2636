// What interrupts: a passing message, and the question before something is deleted.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { plain } from '../../../i18n/markdown.ts';
import { Cell, useCell } from './cell.ts';
import { IconButton } from './icon.tsx';
import { Markdown } from './markdown.tsx';
import { t } from './words.ts';

const TOAST_MS = 8000;

export const toast = new Cell<{ markdown: string; failed?: boolean } | undefined>(undefined);
const asking = new Cell<{ verb: string; name: string; act: () => unknown } | undefined>(undefined);

/** Resolves to whether it worked, having told the person if not. */
export async function attempt(work: () => Promise<unknown>): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    toast.value = { markdown: plain(error instanceof Error ? error.message : String(error)), failed: true };
    return false;
  }
}

export function confirmFirst(verb: string, name: string, act: () => unknown): void {
  asking.value = { verb, name, act };
}

export function Dialog(props: { label: string; onClose: () => void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={props.label} onClose={props.onClose}>
      {props.children}
    </dialog>
  );
}

export function Notices(): VNode {
  const shown = useCell(toast);
  const asked = useCell(asking);
  const dismiss = (): void => {
    toast.value = undefined;
  };
  const forget = (): void => {
    asking.value = undefined;
  };
  useEffect(() => {
    const timer = setTimeout(dismiss, TOAST_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  const question = asked ? t(`${asked.verb} “${asked.name}”?`, `${asked.verb}“${asked.name}”？`) : '';
  return (
    <>
      <div class="toasts" role="status">
        {shown && (
          <div class={shown.failed ? 'toast failed' : 'toast'}>
            <Markdown text={shown.markdown} />
            <IconButton icon="close" label={t('Dismiss', '关闭')} onClick={dismiss} />
          </div>
        )}
      </div>
      {asked && (
        <Dialog label={question} onClose={forget}>
          <form method="dialog" class="confirm">
            <h2>{question}</h2>
            <div class="buttons">
              <button type="submit" class="button">
                {t('Cancel', '取消')}
              </button>
              <button type="submit" class="button danger" onClick={asked.act}>
                {asked.verb}
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}
