// Which card of the tray is open. Another takes its place only when it has gone.
import type { TrayCard } from '../../api.ts';
import { Cell } from '../kit/cell.ts';

interface Chosen {
  code?: string;
  /** After an edit, the other sessions' cards. None may open where the person expects their own version. */
  heldBack?: string[];
}

export const chosenCard = new Cell<Chosen>({});

export function cardToOpen(cards: TrayCard[], { code, heldBack }: Chosen): TrayCard | undefined {
  return (
    cards.find((card) => code !== undefined && (card.code === code || card.replaces === code)) ??
    cards.find((card) => card.actions.length > 0 && !heldBack?.includes(card.code)) ??
    (heldBack ? undefined : cards[0])
  );
}
