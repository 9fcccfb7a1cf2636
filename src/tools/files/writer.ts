// What the writing tools share: a change is computed once, previewed, and then written exactly as previewed.
import { accessSync, constants, lstatSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { code } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { CallContext, Plan, Preview } from '../contract.ts';
import { type Snapshot, snapshotAt, versionOf } from './disk.ts';
import type { Journal, Write } from './journal.ts';
import { toFileProblem } from './problems.ts';
import type { SeenFiles } from './seen.ts';
import { missingFolder } from './staging.ts';

export interface Draft {
  writes: Write[];
  preview: Omit<Preview, 'fingerprint'>;
  /** What the model is told once it is done. */
  report: string;
}

function contentVersion({ content }: Write): string {
  return Buffer.isBuffer(content) ? versionOf(content) : content.snapshot.version;
}

function fingerprintOf(writes: Write[]): string {
  const facts = writes.map((write) => [write.path, write.old?.version, contentVersion(write)]);
  return versionOf(Buffer.from(JSON.stringify(facts)));
}

/** An atomic write replaces the file with a new one, so other hard links keep the old content. */
function hardLinkWarnings(writes: Write[]): Text[] {
  return writes.flatMap(({ path }) => {
    if ((lstatSync(path, { throwIfNoEntry: false })?.nlink ?? 1) < 2) return [];
    const name = code(basename(path));
    return t(
      `⚠️ ${name} has hard links. They keep the old content, and are no longer linked to it.`,
      `⚠️ ${name} 有硬链接。它们会保留旧内容，不再与此文件同步。`,
    );
  });
}

export class Writer {
  constructor(
    private readonly journal: Journal,
    private readonly seen: SeenFiles,
  ) {}

  /** What a write to `path` would replace. Throws if it must not or cannot be replaced. */
  target(path: string, context: CallContext): Snapshot | undefined {
    const old = snapshotAt(path);
    this.seen.requireCurrent(context.callerId, path, old);
    try {
      // A rename would replace even a read-only file.
      if (old) accessSync(path, constants.W_OK);
      accessSync(dirname(missingFolder(path) ?? path), constants.W_OK);
    } catch (error) {
      throw toFileProblem(error, path);
    }
    return old;
  }

  /** The `preview` and `run` of a plan, both served by one call of `prepare`. */
  steps(context: CallContext, prepare: () => Draft | Promise<Draft>): Pick<Plan, 'preview' | 'run'> {
    let draft: Draft | Promise<Draft> | undefined;
    const prepared = (): Draft | Promise<Draft> => {
      draft ??= prepare();
      return draft;
    };
    return {
      preview: async () => {
        const { preview, writes } = await prepared();
        return {
          ...preview,
          lines: [...(preview.lines ?? []), ...hardLinkWarnings(writes)],
          fingerprint: fingerprintOf(writes),
        };
      },
      run: async (signal) => {
        const { writes, report } = await prepared();
        const warnings = hardLinkWarnings(writes).map(({ en }) => en);
        const versions = await this.journal.write(writes, signal);
        const commit = (): void => {
          for (const [path, version] of versions) this.seen.note(context.callerId, path, version);
        };
        return { text: [report, ...warnings].join('\n'), commit };
      },
    };
  }
}
