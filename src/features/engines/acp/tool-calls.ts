// What is known of one of the agent's tool calls. It comes in pieces, and a permission request may repeat little of it.
import { tailOf } from '../../../tools/spill.ts';
import type { ToolCallUpdate } from './protocol.ts';

const MAX_OUTPUT_LENGTH = 30_000;

export interface FileChange {
  path: string;
  /** A part of the file, or all of it. Missing if the whole file is replaced. */
  before?: string;
  after: string;
}

export interface MergedCall {
  kind?: string;
  name?: string;
  title?: string;
  /** An agent that sends no name may give it as the first title. */
  firstTitle?: string;
  status?: string;
  /** The text that came with it before its end. */
  label?: string;
  input: Record<string, unknown>;
  paths: string[];
  changes: FileChange[];
  output: string;
}

export const NO_CALL: MergedCall = { input: {}, paths: [], changes: [], output: '' };

export function isOver({ status }: MergedCall): boolean {
  return status === 'completed' || status === 'failed';
}

/** An empty field says nothing. Pure. */
export function merged(known: MergedCall, update: ToolCallUpdate): MergedCall {
  const { content, locations, rawInput, _meta } = update;
  const changes = content.flatMap((each) =>
    each.type === 'diff' ? { path: each.path, before: each.oldText, after: each.newText ?? '' } : [],
  );
  const texts = content.flatMap((each) =>
    each.type === 'content' && each.content.type === 'text' ? each.content.text : [],
  );
  const printed: unknown = Object(_meta.terminal_output_delta).data;
  const call = {
    kind: update.kind ?? known.kind,
    name: update.name ?? known.name,
    title: update.title ?? known.title,
    firstTitle: known.firstTitle ?? update.title,
    status: update.status ?? known.status,
    input: Object.keys(rawInput).length > 0 ? rawInput : known.input,
    paths: [...new Set([...known.paths, ...locations.map(({ path }) => path)])],
    changes: changes.length > 0 ? changes : known.changes,
    output: known.output + (typeof printed === 'string' ? printed : ''),
  };
  const text = texts.length > 0 ? texts.join('\n') : undefined;
  const [label, output] = isOver(call) ? [known.label, text ?? call.output] : [text ?? known.label, call.output];
  return { ...call, label, output: tailOf(output, MAX_OUTPUT_LENGTH) };
}
