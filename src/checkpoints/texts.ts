// The two sides of a change as text, and how many lines differ.
import { sharedEnds } from '../system/shared-ends.ts';
import { diffOf } from '../tools/files/diff.ts';
import { decode, detectEncoding } from '../tools/files/encoding.ts';
import type { Contents } from './contents.ts';
import type { FileState } from './state.ts';

/** Empty for what is not a file. Nothing if the content is not held. */
export function contentOf(state: FileState | undefined, contents: Contents): Buffer | undefined {
  return state?.kind === 'file' ? contents.get(state.version) : Buffer.alloc(0);
}

/** Nothing for binary content. */
export async function textIn(content: Buffer | undefined): Promise<string | undefined> {
  const encoding = content && detectEncoding(content);
  return encoding && decode(content, encoding);
}

export async function countLines(
  sides: [before: FileState | undefined, after: FileState | undefined],
  contents: Contents,
): Promise<{ added: number; removed: number }> {
  const [before, after] = await Promise.all(sides.map((state) => textIn(contentOf(state, contents))));
  if (before === undefined || after === undefined) return { added: 0, removed: 0 };
  // Only the lines between the first difference and the last are compared, so a small edit of a big file is cheap.
  const { head, tail } = sharedEnds(before, after);
  const start = head === 0 ? 0 : before.lastIndexOf('\n', head - 1) + 1;
  const lineEnd = before.indexOf('\n', before.length - tail);
  const kept = lineEnd < 0 ? 0 : before.length - lineEnd - 1;
  const middle = (text: string): string => text.slice(start, text.length - kept);
  const { added, removed } = await diffOf(middle(before), middle(after));
  return { added, removed };
}
