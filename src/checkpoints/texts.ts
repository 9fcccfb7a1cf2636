// The two sides of a change as text, and how many lines differ.

import { decodeText } from '../system/encoding.ts';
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

export async function countLines(
  sides: [before: FileState | undefined, after: FileState | undefined],
  contents: Contents,
): Promise<{ added: number; removed: number }> {
  const [before, after] = sides.map((state) => textIn(contentOf(state, contents)));
  if (before === undefined || after === undefined) return { added: 0, removed: 0 };
  const { added, removed } = await diffOf(before, after);
  return { added, removed };
}
