// A call as one line, with its diff and its output.
import { z } from 'zod';
import { type Call, isSettled } from '../../agent/calls/call.ts';
import { revealed } from '../../i18n/markdown.ts';
import type { CallState, Item } from '../api.ts';
import type { ConsoleParts } from '../parts.ts';
import { bothEnds, type Passage } from '../transcript.ts';

const LONGEST_DIFF = 20_000;

const edit = z.object({ path: z.string(), old_text: z.string(), new_text: z.string() });
const changes: Record<string, z.ZodType<z.output<typeof edit>[]>> = {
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

function marked(sign: string, text: string): string[] {
  return text === ''
    ? []
    : text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => sign + line);
}

/** For a change that no card showed. Its input does not say at which line it was made. */
function diffFromInput({ tool, input }: Call): string | undefined {
  const edits = Object.hasOwn(changes, tool) ? changes[tool]?.safeParse(input).data : undefined;
  return edits
    ?.flatMap(({ path, old_text, new_text }) => [`@@ ${path} @@`, ...marked('-', old_text), ...marked('+', new_text)])
    .join('\n');
}

/** `later` is what followed the reply that made it. Some providers use the same ids in every reply. */
function outputIn(later: Passage[], { useId }: Call): string | undefined {
  const [first, second] = later.flatMap(({ outputs }) => outputs.filter((output) => output.useId === useId));
  return (first && !first.late && second?.late ? second : first)?.text;
}

export function callItem(
  { calls, cards, mask }: Pick<ConsoleParts, 'calls' | 'cards' | 'mask'>,
  call: Call,
  at: number,
  later: Passage[],
): Item {
  const { id, tool, subject, tookMs, cardId } = call;
  const block = cardId === undefined ? undefined : cards.find(cardId)?.content.block;
  const diff = block?.language === 'diff' ? block.text : diffFromInput(call);
  const held = calls.heldOutput(id);
  // A call that was edited into another has left its place in the history to that one.
  const output =
    held === undefined ? isSettled(call) && call.state !== 'void' && outputIn(later, call) : bothEnds(held);
  return {
    ...{ kind: 'call', id: `call-${id}`, at, tool, tookMs },
    subject: revealed(subject),
    state: stateOf(call),
    // Masked first: a secret that has been cut is no longer recognised.
    diff: diff && revealed(cut(mask(diff))),
    output: output || undefined,
  };
}

function cut(diff: string): string {
  return diff.length > LONGEST_DIFF ? `${diff.slice(0, LONGEST_DIFF).toWellFormed()}\n⋯` : diff;
}
