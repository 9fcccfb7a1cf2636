// The two sides of a change as text, and how many lines differ.

import { decode, decodeText, detectEncoding, UTF8 } from '../system/encoding.ts';
import { sharedEnds } from '../system/shared-ends.ts';
import { diffOf } from '../tools/files/diff.ts';
import type { Contents } from './contents.ts';
import type { FileState } from './state.ts';

/** Empty for what is not a file. Nothing if the content is not held. */
export function contentOf(state: FileState | undefined, contents: Contents): Buffer | undefined {
  return state?.kind === 'file' ? contents.get(state.version) : Buffer.alloc(0);
}

/** Nothing for binary content. */
export function textIn(content: Buffer | undefined): string | undefined {
  return content && decodeText(content);
}

/** For UTF-8, only the lines from the first difference to the last, since decoding a large file takes long. */
function changedTexts(old: Buffer, next: Buffer): (string | undefined)[] {
  const sides = [old, next];
  if (sides.some((side) => detectEncoding(side)?.charset !== 'UTF-8')) return sides.map(textIn);
  const { head, tail } = sharedEnds(old, next);
  const start = old.subarray(0, head).lastIndexOf('\n') + 1;
  const rest = old.length - (old.indexOf('\n', old.length - tail) + 1 || old.length);
  return sides.map((side) => decode(side.subarray(start, side.length - rest), UTF8));
}

export async function countLines(
  sides: [before: FileState | undefined, after: FileState | undefined],
  contents: Contents,
): Promise<{ added: number; removed: number }> {
  const [old, next] = sides.map((state) => contentOf(state, contents));
  const [before, after] = old && next ? changedTexts(old, next) : [];
  if (before === undefined || after === undefined) return { added: 0, removed: 0 };
  const { added, removed } = await diffOf(before, after);
  return { added, removed };
}
