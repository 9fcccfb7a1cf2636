import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Item, SessionView } from '../../api.ts';
import { Actions, EarlierButton } from '../kit/components.tsx';
import { Icon, IconButton } from '../kit/icon.tsx';
import { t, timeOf } from '../kit/language.ts';
import { Markdown } from '../kit/markdown.tsx';
import { Attachment } from './attachment.tsx';
import { CallLine } from './call-line.tsx';
import { Changes } from './changes.tsx';
import { sendCount } from './draft.ts';

/** Within this distance of the end, the view keeps scrolling to new content. */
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
  const scrollToEnd = (): void => scroller.current?.scrollTo({ top: scroller.current.scrollHeight });

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box?.firstElementChild) return undefined;
    let top = 0;
    // Only scrolling up stops the following. Distance alone cannot tell, because new content also adds to it.
    const measure = (): void => {
      const isNear = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_PX;
      follows.current = isNear || (follows.current && box.scrollTop >= top);
      top = box.scrollTop;
      setBehind(!follows.current);
    };
    box.onscroll = measure;
    const sizes = new ResizeObserver(() => (follows.current ? scrollToEnd() : measure()));
    sizes.observe(box);
    sizes.observe(box.firstElementChild);
    return () => sizes.disconnect();
  }, []);
  useLayoutEffect(() => sendCount.watch(scrollToEnd), []);

  const stopFollowing = (): void => {
    follows.current = false;
  };
  return (
    <div class="scroller" ref={scroller}>
      <div class="column conversation" role="log" aria-label={t('Conversation', '对话')}>
        <EarlierButton onClick={onEarlier} />
        {items.map((item) =>
          item.kind === 'call' ? (
            <CallLine key={item.id} call={item} onOpen={stopFollowing} />
          ) : item.kind === 'changes' ? (
            <Changes key={item.id} item={item} session={view.code} onOpen={stopFollowing} />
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
      {isBehind && (
        <IconButton icon="down" class="to-end" label={t('Go to the latest', '回到最新')} onClick={scrollToEnd} />
      )}
    </div>
  );
}

function Entry({ item, session }: { item: Exclude<Item, { kind: 'call' | 'changes' }>; session: string }): VNode {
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
    case 'asked':
      return (
        <div class="asked">
          <p class="meta">{`${item.title} · ${item.outcome}`}</p>
          <Markdown text={item.text} />
        </div>
      );
    case 'file':
      return <Attachment file={item.file} />;
  }
}
