// A browser notification for each card that opens while the person is looking elsewhere.
import { useEffect, useRef } from 'preact/hooks';
import type { TrayCard } from '../../api.ts';
import { storedCell } from '../kit/cell.ts';
import { PageError } from '../kit/gateway.ts';
import { t, titleOf } from '../kit/language.ts';
import { sessionHref } from '../route.ts';
import { chosenCard } from './chosen.ts';

export const canNotify = 'Notification' in window;
export const wantsNotifications = storedCell('localStorage', 'notify', false);

export async function switchNotifications(): Promise<void> {
  if (!wantsNotifications.value && (await Notification.requestPermission()) !== 'granted')
    throw new PageError(
      t(
        "The browser blocks this page's notifications. Allow them in the site's settings, and try again.",
        '浏览器禁止了本页的通知。请在网站设置中允许后再试。',
      ),
    );
  wantsNotifications.value = !wantsNotifications.value;
}

/** It leaves out the command, because a locked screen may show it. The tag makes one of those that several tabs raise. */
function notify({ code, title, session }: TrayCard): Notification | undefined {
  if (!canNotify || !wantsNotifications.value || document.hasFocus()) return undefined;
  let notification: Notification;
  try {
    notification = new Notification(`Nodgate · ${title}`, { body: titleOf(session), tag: code });
  } catch {
    // Chrome on Android allows them only from a service worker.
    return undefined;
  }
  notification.onclick = () => {
    chosenCard.value = { code };
    location.hash = sessionHref(session.code);
    window.focus();
  };
  return notification;
}

export function useCardNotifications(cards: TrayCard[] | undefined): void {
  const known = useRef<Map<string, Notification | undefined>>(undefined);
  useEffect(() => {
    if (!cards) return;
    const before = known.current;
    const open = cards.filter(({ actions }) => actions.length > 0);
    // Those that were waiting when the page loaded are not news.
    known.current = new Map(
      open.map((card) => [card.code, !before || before.has(card.code) ? before?.get(card.code) : notify(card)]),
    );
    for (const [code, notification] of before ?? []) if (!known.current.has(code)) notification?.close();
  }, [cards]);
}
