import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { isComposing } from '../kit/components.tsx';
import { t } from '../kit/language.ts';
import type { Reply } from './replies.ts';

interface Props {
  reply: Reply;
  isPlan: boolean;
  isReady: boolean;
  onChange: (reply?: Reply) => void;
  onSend: () => void;
}

export function ReplyForm({ reply: { verb, text }, isPlan, isReady, onChange, onSend }: Props): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  // A question arrives with its form open, and must not take the focus from whoever is typing.
  const wasOpened = verb !== 'reply';
  useLayoutEffect(() => {
    if (wasOpened) box.current?.focus();
  }, []);
  const [label, submit] = {
    edit: [t('Your version', '修改后的内容'), t('Use my version', '提交修改')],
    reply: [t('Your own answer', '自己输入回答'), t('Answer', '回答')],
    deny: isPlan
      ? [t('What should change?', '哪里需要修改？'), t('Send back', '退回')]
      : [t('Why not, or what to do instead', '拒绝的原因，或者该怎么做'), t('Deny', '拒绝')],
  }[verb];

  function send(event: Event): void {
    event.preventDefault();
    if (text.trim()) onSend();
  }
  function onKeyDown(event: KeyboardEvent): void {
    const isSendKey = verb === 'edit' ? event.ctrlKey || event.metaKey : !event.shiftKey;
    if (event.key === 'Enter' && isSendKey && !isComposing(event)) send(event);
  }

  return (
    <form class={`reply-form for-${verb}`} onSubmit={send}>
      <textarea
        ref={box}
        class="field"
        rows={text.split('\n').length}
        aria-label={label}
        placeholder={label}
        spellcheck={verb !== 'edit'}
        autocapitalize="off"
        value={text}
        onInput={(event) => onChange({ verb, text: event.currentTarget.value, isUnsent: true })}
        onKeyDown={onKeyDown}
      />
      <div class="buttons">
        <button
          type="submit"
          class={verb === 'deny' ? 'button danger' : 'button success'}
          aria-disabled={!isReady || !text.trim()}
        >
          {submit}
        </button>
        {wasOpened && (
          <button type="button" class="button plain" onClick={() => onChange(undefined)}>
            {t('Cancel', '取消')}
          </button>
        )}
      </div>
    </form>
  );
}
