// What has been typed into the settings pages, and sending it.
import { plain } from '../../../i18n/markdown.ts';
import type { ActionView, Edits, SettingsRequest, SettingsResult } from '../../settings-api.ts';
import { Cell, useCell } from '../kit/cell.ts';
import { change, sentenceOf } from '../kit/gateway.ts';

/** A test may wait a minute for a model. */
const TIMEOUT_MS = 90_000;

export interface Outcome {
  panel: string;
  result: SettingsResult;
}

export interface Typed {
  edits: Edits;
  /** By the id of the action whose box it is in. */
  inputs: Record<string, string>;
}

/** It may hold secrets, so it is never stored. It outlasts a visit to another page, and a reload asks first. */
const drafts = new Map<string, Cell<Typed>>();

addEventListener('beforeunload', (event) => {
  // A pasted block is worth the question. The line in a tester's box is not.
  const isUnsaved = ({ edits, inputs }: Typed): boolean =>
    Object.keys(edits).length > 0 || Object.values(inputs).some((text) => text.includes('\n'));
  if ([...drafts.values()].some(({ value }) => isUnsaved(value))) event.preventDefault();
});

export function useTyped(page: string, panel: string): Cell<Typed> {
  const key = `${page} ${panel}`;
  const cell = drafts.get(key) ?? new Cell<Typed>({ edits: {}, inputs: {} });
  drafts.set(key, cell);
  useCell(cell);
  return cell;
}

/** Never rejects. What was typed is cleared only once it has been saved, and only if it has not changed since. */
export async function send(
  page: string,
  panel: string,
  action: ActionView,
  typed: Cell<Typed>,
): Promise<SettingsResult> {
  const { edits, inputs } = typed.value;
  const request: SettingsRequest = {
    panel,
    action: action.id,
    input: inputs[action.id],
    edits: action.takesEdits ? edits : {},
  };
  try {
    const result: SettingsResult = await (await change('POST', `settings/${page}`, request, TIMEOUT_MS)).json();
    const now = typed.value;
    const isTaken = action.input && result.level === 'ok' && now.inputs[action.id] === request.input;
    typed.value = {
      edits: Object.fromEntries(
        Object.entries(now.edits).filter(([key, edit]) => !result.isSaved || edit !== edits[key]),
      ),
      inputs: isTaken ? { ...now.inputs, [action.id]: '' } : now.inputs,
    };
    return result;
  } catch (error) {
    return { level: 'fault', text: sentenceOf(error).split('\n').map(plain).join('\n') };
  }
}
