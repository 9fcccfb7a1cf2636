import { verbatim } from '../../i18n/text.ts';
import { type Action, inRows } from '../../outbox/message.ts';
import type { ModelInfo } from './models.ts';

const MAX_BUTTONS = 10;

export function modelButtons(models: ModelInfo[], currentId?: string): Action[][] {
  const button = ({ id, label, provider }: ModelInfo): Action => {
    const name = models.some((other) => other.label === label && other.id !== id) ? `${label} (${provider})` : label;
    return { label: verbatim(id === currentId ? `✓ ${name}` : name), command: `/model ${id}` };
  };
  return inRows(models.slice(0, MAX_BUTTONS).map(button), 2);
}
