// The message being written. It is cleared only once the gateway has it on disk.
import { useRef, useState } from 'preact/hooks';
import { plain } from '../../../i18n/markdown.ts';
import { type FileRef, MAX_ATTACHMENTS } from '../../api.ts';
import { Cell, useDraft } from '../kit/cell.ts';
import { post, sentenceOf, upload } from '../kit/gateway.ts';
import { t } from '../kit/language.ts';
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

export function useMessageDraft(session: string): Draft {
  const cell = useDraft<Content>(`message:${session}`, { text: '', files: [] });
  const [uploading, setUploading] = useState<File[]>([]);
  // The files on their way count towards the limit too.
  const uploadCount = useRef(0);
  const [isSending, setSending] = useState(false);
  const canSend = !isSending && uploading.length === 0 && (!!cell.value.text.trim() || cell.value.files.length > 0);

  function write(changes: Partial<Content>): void {
    cell.value = { ...cell.value, id: undefined, ...changes };
  }

  /** Resolves to why it failed, if it did. */
  async function attachOne(file: File): Promise<string | undefined> {
    if (cell.value.files.length + uploadCount.current >= MAX_ATTACHMENTS)
      return t(
        `A message takes at most ${MAX_ATTACHMENTS} files. Send the rest with the next one.`,
        `一条消息最多带 ${MAX_ATTACHMENTS} 个文件，其余的请随下一条发送。`,
      );
    uploadCount.current++;
    setUploading((all) => [...all, file]);
    try {
      const uploaded = await upload(file);
      write({ files: [...cell.value.files.filter(({ ref }) => ref !== uploaded.ref), uploaded] });
      return undefined;
    } catch (error) {
      return sentenceOf(error);
    } finally {
      uploadCount.current--;
      setUploading((all) => all.filter((each) => each !== file));
    }
  }

  async function attach(chosen: Iterable<File>): Promise<void> {
    const files = [...chosen];
    const faults = await Promise.all(files.map(attachOne));
    const lines = [...new Set(faults.filter(Boolean))].map((fault) => {
      const names = files.filter((_, at) => faults[at] === fault).map(({ name }) => name);
      return plain(t(`Not attached: ${names.join(', ')}. ${fault}`, `未添加：${names.join('、')}。${fault}`));
    });
    if (lines.length > 0) toast.value = { markdown: lines.join('\n\n'), failed: true };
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

  return { ...cell.value, uploading, canSend, write, send, attach };
}
