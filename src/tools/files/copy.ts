import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { size } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import { isFolder, tildePath } from '../../system/paths.ts';
import { type CallContext, defineTool, type Tool } from '../contract.ts';
import { pathInput, resolvePath, type Snapshot, snapshotAt } from './disk.ts';
import { fileProblem, MISSING } from './problems.ts';
import type { Draft, Writer } from './writer.ts';

function overwriteWarning(old: Snapshot): Text {
  const lost = size(old.size);
  return old.whole
    ? t(`Overwrites the file there (${lost}).`, `将覆盖已有文件（${lost}）。`)
    : t(
        `Overwrites the file there (${lost}), which is too big to undo.`,
        `将覆盖已有文件（${lost}），文件过大，无法撤销。`,
      );
}

function draftCopy(from: string, to: string, writer: Writer, context: CallContext): Draft {
  const snapshot = snapshotAt(from);
  if (!snapshot) throw fileProblem(from, MISSING);
  const old = writer.target(to, context);
  const [source, target, amount] = [code(tildePath(from)), code(tildePath(to)), size(snapshot.size)];
  const lines = [t(`From ${source} (${amount})`, `从 ${source}（${amount}）`), t(`To ${target}`, `到 ${target}`)];
  return {
    writes: [{ path: to, old, content: { path: from, snapshot } }],
    preview: { lines: old ? [...lines, overwriteWarning(old)] : lines },
    report: `Copied ${from} to ${to} (${amount})${old ? ', overwriting the file there' : ''}.`,
  };
}

/** As with `cp`, a file that is copied to a folder keeps its name. */
function targetOf(from: string, to: string, context: CallContext): string {
  const named = resolvePath(to, context);
  return to.endsWith('/') || isFolder(named) ? resolvePath(join(named, basename(from)), context) : named;
}

export function copyFileTool(writer: Writer): Tool {
  return defineTool({
    name: 'copy_file',
    description: 'Copy one file of any kind, making folders and overwriting. End `to` with / to keep the name.',
    input: z.object({ from: pathInput, to: pathInput }),
    keywords: 'duplicate backup cp 复制 拷贝 备份 另存 文件',
    covers: t('any copying of a file from anywhere into scope', '把任何位置的文件复制到可用文件夹'),
    editable: 'to',
    plan(input, context) {
      const from = resolvePath(input.from, context);
      const to = targetOf(input.from, input.to, context);
      if (from === to) {
        throw fileProblem(
          to,
          t('is both source and target. Choose another target.', '既是来源又是目标，请换一个目标。'),
        );
      }
      return {
        title: existsSync(to) ? t('Copy over a file', '复制并覆盖文件') : t('Copy a file', '复制文件'),
        subject: `${tildePath(from)} → ${tildePath(to)}`,
        effects: [
          { kind: 'read', path: from },
          { kind: 'write', path: to },
        ],
        ...writer.steps(context, () => draftCopy(from, to, writer, context)),
      };
    },
  });
}
