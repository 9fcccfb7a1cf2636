// Toasts, and the dialog that asks for confirmation before something is deleted.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { plain } from '../../../i18n/markdown.ts';
import { Cell, useCell } from './cell.ts';
import { sentenceOf } from './gateway.ts';
import { IconButton } from './icon.tsx';
import { t } from './language.ts';
import { Markdown } from './markdown.tsx';

const TOAST_MS = 8000;

export const toast = new Cell<{ markdown: string; failed?: boolean } | undefined>(undefined);
const confirmation = new Cell<(Question & { answer(isYes: boolean): void }) | undefined>(undefined);

export interface Question {
  /** The label of the button that says yes. */
  verb: string;
  name: string;
  /** Markdown: which one is meant, and what follows from it. */
  detail?: string;
}

/** Resolves to whether `work` succeeded. If it throws, the error is shown as a toast. */
export async function withErrorToast(work: () => Promise<unknown>): Promise<boolean> {
  if (toast.value?.failed) toast.value = undefined;
  try {
    await work();
    return true;
  } catch (error) {
    toast.value = { markdown: plain(sentenceOf(error)), failed: true };
    return false;
  }
}

export function confirm(question: Question): Promise<boolean> {
  return new Promise((answer) => {
    confirmation.value = { ...question, answer };
  });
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
    pending?.answer(false);
    confirmation.value = undefined;
  };
  useEffect(() => {
    // An error stays until it is dismissed or replaced.
    if (shown?.failed) return undefined;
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
          {/* The second click of a double click was meant for the button that asked. */}
          <form method="dialog" class="confirm" onClickCapture={(event) => event.detail > 1 && event.preventDefault()}>
            <h2>{question}</h2>
            {pending.detail && <Markdown text={pending.detail} />}
            <div class="buttons">
              <button type="submit" class="button">
                {t('Cancel', '取消')}
              </button>
              <button type="submit" class="button danger" onClick={({ detail }) => detail < 2 && pending.answer(true)}>
                {pending.verb}
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}
