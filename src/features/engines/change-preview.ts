// The diff on the card of an agent's edit. It is taken against the file as it is now: an agent may send only a fragment,
// or call a file new although it overwrites one.
import { code } from '../../i18n/markdown.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { decodeText } from '../../system/encoding.ts';
import type { CallContext, Preview } from '../../tools/contract.ts';
import { diffOf } from '../../tools/files/diff.ts';
import { shortPath, snapshotAt } from '../../tools/files/disk.ts';
import type { FileChange } from './acp/tool-calls.ts';

/** The two texts to compare. Where a fragment is not in the file, they are the fragments themselves. */
function sidesOf(current: string, changes: FileChange[], everywhere: boolean): [before: string, after: string] {
  let next = current;
  for (const { before, after } of changes) {
    if (!before) next = after;
    else if (next.includes(before))
      next = everywhere ? next.replaceAll(before, () => after) : next.replace(before, () => after);
    else return [changes.map((each) => each.before ?? '').join('\n'), changes.map((each) => each.after).join('\n')];
  }
  return [current, next];
}

export async function changePreview(
  paths: string[],
  changes: FileChange[],
  everywhere: boolean,
  { cwd, mask }: CallContext,
): Promise<Preview> {
  const files = await Promise.all(
    paths.map(async (path) => {
      const snapshot = snapshotAt(path);
      const own = changes.filter((each) => each.path === path);
      const current = snapshot ? (decodeText(snapshot.bytes) ?? '') : '';
      const diff = own.length > 0 ? await diffOf(...sidesOf(current, own, everywhere), mask) : undefined;
      return { name: shortPath(path, cwd), version: snapshot?.version, diff };
    }),
  );
  const diffs = files.flatMap(({ name, diff }) =>
    diff?.text ? `${files.length > 1 ? `--- ${name}\n` : ''}${diff.text}` : [],
  );
  return {
    lines: files.map(({ name, version, diff }) => {
      const line = `${code(name)}${diff ? ` +${diff.added} −${diff.removed}` : ''}`;
      return version === undefined ? t(`${line}, new`, `${line}，新文件`) : verbatim(line);
    }),
    block: diffs.length > 0 ? { language: 'diff', text: diffs.join('\n') } : undefined,
    fingerprint: JSON.stringify(files.map(({ version }) => version)),
  };
}
