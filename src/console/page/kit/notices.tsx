// Toasts, and the dialog that asks for confirmation before something is deleted.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { plain } from '../../../i18n/markdown.ts';
import { Cell, useCell } from './cell.ts';
import { IconButton } from './icon.tsx';
import { t } from './language.ts';
import { Markdown } from './markdown.tsx';

const TOAST_MS = 8000;

export const toast = new Cell<{ markdown: string; failed?: boolean } | undefined>(undefined);
const confirmation = new Cell<{ verb: string; name: string; onConfirm: () => unknown } | undefined>(undefined);

/** Resolves to whether `work` succeeded. If it throws, the error is shown as a toast. */
export async function withErrorToast(work: () => Promise<unknown>): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    toast.value = { markdown: plain(error instanceof Error ? error.message : String(error)), failed: true };
    return false;
  }
}

export function askToConfirm(verb: string, name: string, onConfirm: () => unknown): void {
  confirmation.value = { verb, name, onConfirm };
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
  const pending = useCell(confirmation);
  const dismiss = (): void => {
    toast.value = undefined;
  };
  const closeDialog = (): void => {
    confirmation.value = undefined;
  };
  useEffect(() => {
    const timer = setTimeout(dismiss, TOAST_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  const question = pending ? t(`${pending.verb} “${pending.name}”?`, `${pending.verb}“${pending.name}”？`) : '';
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
      {pending && (
        <Dialog label={question} onClose={closeDialog}>
          <form method="dialog" class="confirm">
            <h2>{question}</h2>
            <div class="buttons">
              <button type="submit" class="button">
                {t('Cancel', '取消')}
              </button>
              <button type="submit" class="button danger" onClick={pending.onConfirm}>
                {pending.verb}
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}
