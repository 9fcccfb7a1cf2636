import { closeSync } from 'node:fs';
import { basename, dirname, parse } from 'node:path';
import { z } from 'zod';
import { type FileContent, openPart } from '../../documents/parts.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { sharedEnds } from '../../system/shared-ends.ts';
import { type CallContext, defineTool, type Tool, type ToolResult } from '../contract.ts';
import { contentOf } from './content.ts';
import { entryAt, openFile, pathInput, resolvePath, snapshotOf } from './disk.ts';
import { pathLine, visibleEntries } from './folders.ts';
import { fileProblem, MISSING, withFileProblems } from './problems.ts';
import type { SeenFiles } from './seen.ts';
import { encodingInput } from './text-encoding.ts';

const PAGE_LINES = 500;

/** Whether two names differ only in case, spacing, extension, a suffix or a slip of two letters. */
function isSimilar(wanted: string, name: string): boolean {
  const stem = (value: string): string =>
    parse(value.normalize('NFKC'))
      .name.toLowerCase()
      .replace(/[\s_-]/g, '');
  const [a, b] = [stem(wanted), stem(name)];
  const { head, tail } = sharedEnds(a, b);
  const shorter = Math.min(a.length, b.length);
  const same = head + tail;
  return a === b || (same >= 2 && (head === shorter || Math.max(a.length, b.length) - same <= Math.min(2, same - 1)));
}

async function missing(path: string, context: CallContext): Promise<Problem> {
  const { entries } = await visibleEntries(dirname(path), context).catch(() => ({ entries: [] }));
  const similar = entries
    .map(({ name }) => name)
    .filter((name) => !name.startsWith('.') && isSimilar(basename(path), name))
    .slice(0, 5)
    .join(', ');
  return fileProblem(
    path,
    similar ? t(`does not exist. Similar names: ${similar}`, `不存在。相近的名称：${similar}`) : MISSING,
  );
}

/** A secret file needs a card inside an archive too. */
function isUnclearedSecret({ name, start }: FileContent, { isSecret, found }: CallContext): boolean {
  return isSecret(name, start) && !found.some((effect) => effect.kind === 'secret' && effect.path === name);
}

/** A damaged document still counts as seen, or it could never be replaced once it had changed. */
function unreadable(error: unknown): ToolResult {
  if (error instanceof Problem) return { text: error.message, failed: true };
  throw error;
}

export function readFileTool(seen: SeenFiles): Tool {
  return defineTool({
    name: 'read_file',
    description: `Read text, PDF, Office, eml, zip or a picture, ${PAGE_LINES} lines at a time. offset: first line, from 1. column continues a long line. part: a sheet or inner file.`,
    input: z.object({
      path: pathInput,
      offset: z.number().min(0).optional(),
      limit: z.number().min(1).optional(),
      column: z.number().min(0).optional(),
      part: z.string().optional(),
      encoding: encodingInput,
    }),
    listed: true,
    editable: 'path',
    plan(input, context) {
      const path = resolvePath(input.path, context);
      const start = { line: Math.floor(input.offset ?? 1) || 1, column: Math.floor(input.column ?? 1) || 1 };
      const request = { start, limit: input.limit ?? PAGE_LINES, encoding: input.encoding };
      const show = async (whole: FileContent, signal: AbortSignal): Promise<ToolResult> => {
        const file = input.part ? await openPart(whole, input.part, signal) : whole;
        if (file.name === path || !isUnclearedSecret(file, context)) return contentOf(file, request, signal);
        return { text: '', needs: [{ kind: 'secret', path: file.name }] };
      };
      const read = async (signal: AbortSignal): Promise<ToolResult> => {
        if (!entryAt(path)) throw await missing(path, context);
        const fd = openFile(path);
        try {
          const { bytes, size, version } = snapshotOf(fd);
          const result = await show({ name: path, start: bytes, size, content: fd }, signal).catch(unreadable);
          return { ...result, commit: () => seen.note(context.callerId, path, version) };
        } finally {
          closeSync(fd);
        }
      };
      return {
        title: t('Read a file', '读取文件'),
        subject: tildePath(path),
        effects: [{ kind: 'read', path }],
        preview: () => ({ lines: [pathLine(input.part ? `${path}/${input.part}` : path)] }),
        run: (signal) => withFileProblems(path, () => read(signal)),
      };
    },
  });
}
