// Pieces that several settings pages use.
import type { Health } from '../../channels/contract.ts';
import { plainText } from '../../i18n/markdown.ts';
import { both, type Text, t } from '../../i18n/text.ts';
import type { Group, Panel, Status } from './contract.ts';

const STATES: Record<Health['state'], Status> = {
  up: { tone: 'good', text: t('Connected', '已连接') },
  down: { tone: 'bad', text: t('Down', '已断开') },
  connecting: { tone: 'warn', text: t('Connecting', '连接中') },
};

export function healthOf(health: Health | { state: 'idle' } | undefined): Pick<Panel, 'status' | 'note'> {
  if (!health || health.state === 'idle') return {};
  return { status: STATES[health.state], note: health.state === 'down' ? plainText(health.reason) : undefined };
}

/** Set-up instructions, written for a terminal, as Markdown. Addresses become links, and a line of JSON can be copied. */
export function instructions(text: Text): Text {
  return both((language) =>
    text[language].replace(/^\{.*\}$/gm, '```json\n$&\n```').replace(/(?<!["<])https:\/\/[\w./-]*\w/g, '<$&>'),
  );
}

export type OptionalPanel = Panel & { isOn: boolean };

/** Sections that are either there or not. Those that are there are listed, and the others are offered. */
export function optionalSections(all: OptionalPanel[]): Pick<Group, 'panels' | 'offers'> {
  return {
    panels: all
      .filter(({ isOn }) => isOn)
      .map(({ form, ...panel }) => ({ isFolded: true, ...panel, form: form && { ...form, isRemovable: true } })),
    offers: all.filter(({ isOn }) => !isOn),
  };
}

/** `wanted`, or else the first of `wanted-2`, `wanted-3`… that is not among the keys of `taken`. */
export function freeName(wanted: string, taken: object): string {
  let name = wanted;
  for (let number = 2; Object.hasOwn(taken, name); number++) name = `${wanted}-${number}`;
  return name;
}
