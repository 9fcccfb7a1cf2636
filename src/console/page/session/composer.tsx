import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Overview, SessionView } from '../../api.ts';
import { ActionButton } from '../kit/action.tsx';
import { isComposing } from '../kit/components.tsx';
import { Icon, IconButton } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { press } from '../kit/press.ts';
import { useCommandMenu } from './command-menu.tsx';
import { type Draft, useMessageDraft } from './draft.ts';
import { Pills } from './pills.tsx';

/** An on-screen keyboard has no Shift+Enter, and should not open by itself. */
const isTouch = (): boolean => matchMedia('(pointer: coarse)').matches;

interface Props {
  session: string;
  view?: SessionView;
  commands: Overview['commands'];
}

export function Composer({ session, view, commands }: Props): VNode {
  const draft = useMessageDraft(session);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const menu = useCommandMenu(commands, draft.text, (text) => draft.write({ text }));
  const isDragging = useDrop(draft.attach);
  useLayoutEffect(() => {
    if (!isTouch()) box.current?.focus();
  }, []);

  function send(event: Event): void {
    event.preventDefault();
    void draft.send();
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    if (menu.handleKey(event)) event.preventDefault();
    else if (event.key === 'Enter' && !event.shiftKey && !isTouch()) send(event);
  }
  function onPaste(event: ClipboardEvent): void {
    // A spreadsheet copies a picture along with its text, and the text is what was meant.
    if (!event.clipboardData?.files.length || event.clipboardData.types.includes('text/rtf')) return;
    event.preventDefault();
    draft.attach(event.clipboardData.files);
  }
  function onPick({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    draft.attach(currentTarget.files ?? []);
    currentTarget.value = '';
  }

  return (
    <form class={isDragging ? 'composer dragging' : 'composer'} onSubmit={send}>
      {menu.element}
      <Attached draft={draft} />
      <textarea
        ref={box}
        rows={draft.text.split('\n').length}
        aria-label={t('Message', '消息')}
        aria-controls={menu.active && 'commands'}
        aria-activedescendant={menu.active}
        placeholder={
          isDragging
            ? t('Drop to attach', '松手即可添加附件')
            : t('Message the agent, or type / for commands', '给助手发消息，输入 / 查看命令')
        }
        value={draft.text}
        onInput={(event) => draft.write({ text: event.currentTarget.value })}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <div class="composer-bar">
        <input ref={picker} type="file" multiple hidden onChange={onPick} />
        <IconButton icon="clip" label={t('Attach files', '添加附件')} onClick={() => picker.current?.click()} />
        <div class="pills">{view && <Pills view={view} />}</div>
        {view && view.state !== 'idle' && (
          <ActionButton class="icon-button stop" label={t('Stop', '停止')} act={() => press('/stop', session)}>
            <Icon name="stop" />
          </ActionButton>
        )}
        <button type="submit" class="icon-button send" aria-label={t('Send', '发送')} disabled={!draft.canSend}>
          <Icon name="send" />
        </button>
      </div>
    </form>
  );
}

function Attached({ draft: { files, uploading, write } }: { draft: Draft }): VNode {
  return (
    <div class="attached">
      {files.map((file) => (
        <span key={file.ref} class="file">
          <Icon name="file" />
          <span class="grows">{file.name}</span>
          <IconButton
            icon="close"
            label={t(`Remove ${file.name}`, `移除 ${file.name}`)}
            onClick={() => write({ files: files.filter((each) => each !== file) })}
          />
        </span>
      ))}
      {uploading.map((file) => (
        <span key={file} class="file" aria-busy="true">
          <Icon name="ring" />
          <span class="grows">{file.name}</span>
        </span>
      ))}
    </div>
  );
}

/** Files may be dropped anywhere in the window. Returns whether some are over it. */
function useDrop(attach: (files: Iterable<File>) => void): boolean {
  const [isOver, setOver] = useState(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    function onDrag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setOver(event.type === 'dragover');
      if (event.type === 'drop') attach(event.dataTransfer.files);
    }
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return isOver;
}
