// A call as one line, with its diff and its output.
import { z } from 'zod';
import { type Call, isSettled } from '../../agent/calls/call.ts';
import { revealed } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import type { CallDetails, CallState, Item } from '../api.ts';
import type { Files } from '../files.ts';
import { HttpProblem } from '../http.ts';
import type { ConsoleParts } from '../parts.ts';
import { type Output, type Transcript, type TranscriptEntry, truncateMiddle } from '../transcript.ts';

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
function outputIn(later: TranscriptEntry[], { useId }: Call): Output | undefined {
  const [first, second] = later.flatMap(({ outputs }) => outputs.filter((output) => output.useId === useId));
  return first && !first.late && second?.late ? second : first;
}

type Dependencies = Pick<ConsoleParts, 'calls' | 'cards' | 'mask'>;

/** Masked here: a secret that has been cut is no longer recognised. */
function diffOf({ cards, mask }: Dependencies, call: Call): string | undefined {
  const block = call.cardId === undefined ? undefined : cards.find(call.cardId)?.content.block;
  const diff = block?.language === 'diff' ? block.text : diffFromInput(call);
  return diff && mask(diff);
}

export function callItem(deps: Dependencies, call: Call, at: number, later: TranscriptEntry[]): Item {
  const { id, tool, subject, tookMs } = call;
  const diff = diffOf(deps, call) ?? '';
  const held = deps.calls.heldOutput(id);
  // An edited call is void, and the output under its id belongs to the call that replaced it.
  const stored = held === undefined && isSettled(call) && call.state !== 'void' ? outputIn(later, call) : undefined;
  const output = held === undefined ? stored?.text : truncateMiddle(held);
  const isDiffCut = diff.length > MAX_DIFF_LENGTH;
  const isCut = isDiffCut || stored?.wholeIn !== undefined || (held !== undefined && held !== output);
  return {
    ...{ kind: 'call', id: `call-${id}`, at, tool, tookMs },
    subject: revealed(subject),
    state: stateOf(call),
    diff: revealed(isDiffCut ? `${diff.slice(0, MAX_DIFF_LENGTH).toWellFormed()}\n⋯` : diff) || undefined,
    output: output || undefined,
    whole: isCut ? `calls/${id}?entry=${stored?.wholeIn ?? 0}` : undefined,
  };
}

export function wholeCall(
  deps: Dependencies & Pick<ConsoleParts, 'sessions'> & { transcript: Transcript; files: Files },
  id: number,
  entryId: number,
): CallDetails {
  const { calls, sessions, transcript, files } = deps;
  const call = calls.find(id);
  if (!call) throw new HttpProblem(404, t('That call is no longer kept.', '这次调用的记录已不再保留。'));
  const output =
    files.savedOutput(sessions.byId(call.sessionId), id) ??
    calls.heldOutput(id) ??
    transcript.wholeOutput(entryId, call);
  return { diff: revealed(diffOf(deps, call) ?? '') || undefined, output };
}
