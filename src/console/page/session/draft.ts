// The message being written. It is cleared only once the gateway has it on disk.
import { useState } from 'preact/hooks';
import type { FileRef } from '../../api.ts';
import { Cell, useDraft } from '../kit/cell.ts';
import { post, upload } from '../kit/gateway.ts';
import { attempt, toast } from '../kit/notices.tsx';
import { sessionHref } from '../route.ts';

/** Counts them, so that the conversation can go to its end after each. */
export const sends = new Cell(0);

interface Content {
  text: string;
  files: FileRef[];
  /** Kept from a send whose answer was lost, so that sending again cannot say it twice. */
  id?: string;
}

export interface Draft extends Content {
  uploading: File[];
  canSend: boolean;
  write(changes: Partial<Content>): void;
  attach(files: Iterable<File>): void;
  send(): Promise<void>;
}

export function useMessage(session: string | undefined): Draft {
  const cell = useDraft<Content>(`message:${session ?? ''}`, { text: '', files: [] });
  const [uploading, setUploading] = useState<File[]>([]);
  const [isSending, setSending] = useState(false);
  const canSend = !isSending && uploading.length === 0 && (!!cell.value.text.trim() || cell.value.files.length > 0);

  function write(changes: Partial<Content>): void {
    cell.value = { ...cell.value, id: undefined, ...changes };
  }

  async function attachOne(file: File): Promise<void> {
    setUploading((all) => [...all, file]);
    await attempt(async () => {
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
    sends.value++;
    await attempt(async () => {
      const taken = await post('say', { id, session, text: text.trim(), files: files.map(({ ref }) => ref) });
      // What was typed or attached meanwhile stays.
      const now = cell.value;
      write({
        text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
        files: now.files.filter((file) => !files.includes(file)),
      });
      toast.value = taken.toast ? { markdown: taken.toast } : undefined;
      if (taken.session && location.hash === from) location.hash = sessionHref(taken.session);
    });
    setSending(false);
  }

  return { ...cell.value, uploading, canSend, write, send, attach: (files) => [...files].map(attachOne) };
}
