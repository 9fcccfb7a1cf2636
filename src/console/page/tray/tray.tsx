// Everything that waits for a person, from every session.
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { TrayCard } from '../../api.ts';
import { STABLE_AFTER_MS } from '../kit/action.tsx';
import { useCell } from '../kit/cell.ts';
import { Icon } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { Card, ICONS } from './card.tsx';
import { cardToOpen, chosenCard } from './chosen.ts';

interface Props {
  cards: TrayCard[];
  /** The session on screen. Cards of the others link to theirs. */
  session?: string;
  startsFolded?: boolean;
}

/** Only a command or a path is set as code. */
const subjectClass = (card?: TrayCard): string => (card?.kind === 'approval' ? 'subject' : 'grows hint');

export function Tray({ cards, session, startsFolded = false }: Props): VNode | null {
  const [isFolded, setFolded] = useState(startsFolded);
  const tray = useRef<HTMLElement>(null);
  const open = cardToOpen(cards, useCell(chosenCard));
  const choose = (code: string, heldBack?: string[]): void => {
    chosenCard.value = { code, heldBack };
  };
  const otherSessionsCards = cards.filter((card) => card.session.code !== open?.session.code).map(({ code }) => code);
  useLayoutEffect(() => {
    if (open?.actions.length && open.code !== chosenCard.value.code) choose(open.code);
  });
  const isStable = useStable(JSON.stringify([isFolded, open, cards.map(({ code }) => code)]));

  // The focus moves to the next card, but to none of its buttons: a second Enter must decide nothing.
  const hadFocus = tray.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    if (!hadFocus || document.activeElement !== document.body) return;
    (
      tray.current?.querySelector<HTMLElement>('article') ??
      tray.current?.querySelector('button') ??
      document.querySelector<HTMLElement>('.composer textarea')
    )?.focus({
      preventScroll: true,
    });
  });
  useLayoutEffect(() => tray.current?.querySelector('article')?.scrollIntoView({ block: 'nearest' }), [open?.code]);

  if (cards.length === 0) return null;
  return (
    <section ref={tray} class="tray" aria-label={t('Approval tray', '审批栏')}>
      <button type="button" class="tray-bar" aria-expanded={!isFolded} onClick={() => setFolded(!isFolded)}>
        <span class="count">{cards.length}</span>
        <strong aria-live="polite">{t('Waiting for you', '等你处理')}</strong>
        <span class={subjectClass(open)}>{isFolded && (open?.subject || open?.title)}</span>
        <Icon name="down" />
      </button>
      {!isFolded && (
        <div class="tray-cards">
          {cards.map((card) =>
            card === open ? (
              <Card
                key={card.code}
                card={card}
                isFromOtherSession={card.session.code !== session}
                isStable={isStable}
                onDecide={(isEdit) => choose(card.code, isEdit ? otherSessionsCards : undefined)}
              />
            ) : (
              <button key={card.code} type="button" class="tray-line" onClick={() => choose(card.code)}>
                <Icon name={ICONS[card.kind]} />
                <span class="tray-title">{card.title}</span>
                <span class={subjectClass(card)}>{card.subject}</span>
                <span class="meta">{card.code}</span>
              </button>
            ),
          )}
        </div>
      )}
    </section>
  );
}

/** False from the very render in which `layout` changes, until it has been unchanged for a moment. */
function useStable(layout: string): boolean {
  const [stable, setStable] = useState<string>();
  useEffect(() => {
    setStable(undefined);
    const timer = setTimeout(() => setStable(layout), STABLE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [layout]);
  return stable === layout;
}
