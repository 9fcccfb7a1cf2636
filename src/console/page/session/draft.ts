// The message being written. It is cleared only once the gateway has it on disk.
import { useState } from 'preact/hooks';
import type { FileRef } from '../../api.ts';
import { Cell, useDraft } from '../kit/cell.ts';
import { post, upload } from '../kit/gateway.ts';
import { toast, withErrorToast } from '../kit/notices.tsx';
import { sessionHref } from '../route.ts';

/** Goes up with each send, so that the conversation can scroll to its end. */
export const sendCount = new Cell(0);

interface Content {
  text: string;
  files: FileRef[];
  /** Kept from a send whose response was lost, so that a retry cannot deliver the message twice. */
  id?: string;
}

export interface Draft extends Content {
  uploading: File[];
  canSend: boolean;
  write(changes: Partial<Content>): void;
  attach(files: Iterable<File>): void;
  send(): Promise<void>;
}

export function useMessageDraft(session: string | undefined): Draft {
  const cell = useDraft<Content>(`message:${session ?? ''}`, { text: '', files: [] });
  const [uploading, setUploading] = useState<File[]>([]);
  const [isSending, setSending] = useState(false);
  const canSend = !isSending && uploading.length === 0 && (!!cell.value.text.trim() || cell.value.files.length > 0);

  function write(changes: Partial<Content>): void {
    cell.value = { ...cell.value, id: undefined, ...changes };
  }

  async function attachOne(file: File): Promise<void> {
    setUploading((all) => [...all, file]);
    await withErrorToast(async () => {
      const uploaded = await upload(file);
      write({ files: [...cell.value.files, uploaded] });
    });
    setUploading((all) => all.filter((each) => each !== file));
  }

  async function send(): Promise<void> {
    if (!canSend) return;
    const { text, files, id = crypto.randomUUID() } = cell.value;
    const from = location.hash;
    write({ id });
    setSending(true);
    sendCount.value++;
    await withErrorToast(async () => {
      const result = await post('say', { id, session, text: text.trim(), files: files.map(({ ref }) => ref) });
      // What was typed or attached meanwhile stays.
      const now = cell.value;
      write({
        text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
        files: now.files.filter((file) => !files.includes(file)),
      });
      toast.value = result.toast ? { markdown: result.toast } : undefined;
      if (result.session && location.hash === from) location.hash = sessionHref(result.session);
    });
    setSending(false);
  }

  return { ...cell.value, uploading, canSend, write, send, attach: (files) => [...files].map(attachOne) };
}
