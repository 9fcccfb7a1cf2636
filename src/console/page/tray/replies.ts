// What the person has typed to cards. It survives a reload, and is shown to them if its card closes first.
import { useEffect } from 'preact/hooks';
import { fenced } from '../../../i18n/markdown.ts';
import type { TrayCard } from '../../api.ts';
import { storedCell } from '../kit/cell.ts';
import { t } from '../kit/language.ts';
import { toast } from '../kit/notices.tsx';

/** A decision that needs text. `verb` is its command. */
export interface Reply {
  verb: 'edit' | 'deny' | 'reply';
  text: string;
  /** The person has changed it, and has not decided the card here since. */
  isUnsent?: boolean;
}

/** By the card's code. */
export const replies = storedCell<Record<string, Reply | undefined>>('sessionStorage', 'replies', {});

export function useUnsentReplies(cards: TrayCard[] | undefined): void {
  useEffect(() => {
    const all = Object.entries(replies.value);
    const gone = cards ? all.filter(([code]) => !cards.some((card) => card.code === code)) : [];
    if (gone.length === 0) return;
    replies.value = Object.fromEntries(all.filter((entry) => !gone.includes(entry)));
    const texts = gone.flatMap(([, reply]) => (reply?.isUnsent && reply.text.trim() ? fenced(reply.text) : []));
    const lead = t('That card was closed before you sent this:', '卡片已经关闭，下面的内容没有发出：');
    if (texts.length > 0) toast.value = { markdown: [lead, ...texts].join('\n'), failed: true };
  }, [cards]);
}
