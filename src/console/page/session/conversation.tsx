import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Item, SessionView } from '../../api.ts';
import { Icon, IconButton } from '../kit/icon.tsx';
import { Markdown } from '../kit/markdown.tsx';
import { Actions, Earlier } from '../kit/parts.tsx';
import { t, timeOf } from '../kit/words.ts';
import { Attachment } from './attachment.tsx';
import { CallLine } from './call-line.tsx';
import { sends } from './draft.ts';

/** This near to the end, the reader is taken to be following along. */
const NEAR_PX = 60;

interface Props {
  view: SessionView;
  items: Item[];
  onEarlier?: () => void;
}

export function Conversation({ view, items, onEarlier }: Props): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const [isBehind, setBehind] = useState(false);
  const toEnd = (): void => scroller.current?.scrollTo({ top: scroller.current.scrollHeight });

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box?.firstElementChild) return undefined;
    let top = 0;
    // Only scrolling up lets go of the end: content that grows moves the end away too.
    const measure = (): void => {
      const isNear = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_PX;
      follows.current = isNear || (follows.current && box.scrollTop >= top);
      top = box.scrollTop;
      setBehind(!follows.current);
    };
    box.onscroll = measure;
    const sizes = new ResizeObserver(() => (follows.current ? toEnd() : measure()));
    sizes.observe(box);
    sizes.observe(box.firstElementChild);
    return () => sizes.disconnect();
  }, []);
  useLayoutEffect(() => sends.watch(toEnd), []);

  const letGo = (): void => {
    follows.current = false;
  };
  return (
    <div class="scroller" ref={scroller}>
      <div class="column conversation" role="log" aria-label={t('Conversation', '对话')}>
        <Earlier onClick={onEarlier} />
        {items.map((item) =>
          item.kind === 'call' ? (
            <CallLine key={item.id} call={item} onOpen={letGo} />
          ) : (
            <Entry key={item.id} item={item} session={view.code} />
          ),
        )}
        {view.streaming && (
          <div class="reply streaming" aria-busy="true">
            <Markdown text={view.streaming} />
          </div>
        )}
        {view.state === 'working' && !view.streaming && (
          <p class="busy meta">
            <Icon name="ring" />
            {t('Working…', '正在处理……')}
          </p>
        )}
      </div>
      {isBehind && <IconButton icon="down" class="to-end" label={t('Go to the latest', '回到最新')} onClick={toEnd} />}
    </div>
  );
}

function Entry({ item, session }: { item: Exclude<Item, { kind: 'call' }>; session: string }): VNode {
  switch (item.kind) {
    case 'said':
      return (
        <div class="said">
          <span class="meta">{[item.who, timeOf(item.at)].filter(Boolean).join(' · ')}</span>
          {item.text && <p>{item.text}</p>}
          {item.files.map((file) => (
            <Attachment key={file.ref} file={file} />
          ))}
        </div>
      );
    case 'reply':
      return (
        <div class="reply">
          <Markdown text={item.text} />
        </div>
      );
    case 'note':
      return (
        <div class="note">
          <Markdown text={item.text} />
          <Actions actions={item.actions} session={session} />
        </div>
      );
    case 'file':
      return <Attachment file={item.file} />;
  }
}
