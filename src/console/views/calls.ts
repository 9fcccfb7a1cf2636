// A call as one line, with its diff and its output.
import { z } from 'zod';
import { type Call, isSettled } from '../../agent/calls/call.ts';
import { revealed } from '../../i18n/markdown.ts';
import type { CallState, Item } from '../api.ts';
import type { ConsoleParts } from '../parts.ts';
import { type TranscriptEntry, truncateMiddle } from '../transcript.ts';

const MAX_DIFF_LENGTH = 20_000;

const edit = z.object({ path: z.string(), old_text: z.string(), new_text: z.string() });
const EDIT_SCHEMAS: Record<string, z.ZodType<z.output<typeof edit>[]>> = {
  edit_file: edit.transform((one) => [one]),
  edit_files: z.object({ edits: z.array(edit) }).transform(({ edits }) => edits),
  write_file: z
    .object({ path: z.string(), content: z.string() })
    .transform(({ path, content }) => [{ path, old_text: '', new_text: content }]),
};

export function stateOf({ state }: Call): CallState {
  if (state === 'planned' || state === 'approved' || state === 'delegated') return 'running';
  return state === 'expired' ? 'denied' : state;
}

function prefixLines(sign: string, text: string): string[] {
  return text === ''
    ? []
    : text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => sign + line);
}

/** For a change that no card showed. Its input does not say at which line it was made. */
function diffFromInput({ tool, input }: Call): string | undefined {
  const edits = Object.hasOwn(EDIT_SCHEMAS, tool) ? EDIT_SCHEMAS[tool]?.safeParse(input).data : undefined;
  return edits
    ?.flatMap(({ path, old_text, new_text }) => [
      `@@ ${path} @@`,
      ...prefixLines('-', old_text),
      ...prefixLines('+', new_text),
    ])
    .join('\n');
}

/** `later` holds only the entries after the call's own, because some providers use the same ids in every reply. */
function outputIn(later: TranscriptEntry[], { useId }: Call): string | undefined {
  const [first, second] = later.flatMap(({ outputs }) => outputs.filter((output) => output.useId === useId));
  return (first && !first.late && second?.late ? second : first)?.text;
}

export function callItem(
  { calls, cards, mask }: Pick<ConsoleParts, 'calls' | 'cards' | 'mask'>,
  call: Call,
  at: number,
  later: TranscriptEntry[],
): Item {
  const { id, tool, subject, tookMs, cardId } = call;
  const block = cardId === undefined ? undefined : cards.find(cardId)?.content.block;
  const diff = block?.language === 'diff' ? block.text : diffFromInput(call);
  const held = calls.heldOutput(id);
  // An edited call is void, and the output under its id belongs to the call that replaced it.
  const output =
    held === undefined ? isSettled(call) && call.state !== 'void' && outputIn(later, call) : truncateMiddle(held);
  return {
    ...{ kind: 'call', id: `call-${id}`, at, tool, tookMs },
    subject: revealed(subject),
    state: stateOf(call),
    // Masked first: a secret that has been cut is no longer recognised.
    diff: diff && revealed(truncateDiff(mask(diff))),
    output: output || undefined,
  };
}

function truncateDiff(diff: string): string {
  return diff.length > MAX_DIFF_LENGTH ? `${diff.slice(0, MAX_DIFF_LENGTH).toWellFormed()}\n⋯` : diff;
}
