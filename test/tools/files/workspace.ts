import { mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import iconv from 'iconv-lite';
import { onTestFinished } from 'vitest';
import { Database } from '../../../src/store/database.ts';
import { isWithin } from '../../../src/system/paths.ts';
import { fileTools } from '../../../src/tools/files/index.ts';
import { Journal } from '../../../src/tools/files/journal.ts';
import { scratchFolder } from '../../support/util.ts';

/** The ways in which people's editors save text. */
export const ENCODINGS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a BOM': (text) => Buffer.from(`\ufeff${text}`),
  GBK: (text) => iconv.encode(text, 'gbk'),
  'UTF-16LE': (text) => iconv.encode(`\ufeff${text}`, 'utf-16le'),
  'UTF-16BE': (text) => iconv.encode(`\ufeff${text}`, 'utf-16be'),
  'UTF-16LE without a BOM': (text) => iconv.encode(text, 'utf-16le'),
  'UTF-16BE without a BOM': (text) => iconv.encode(text, 'utf-16be'),
};

/** The file tools over a working folder that holds `files`, called as the gate calls them. `secrets` is hidden. */
export function openWorkspace(files = {}) {
  const root = scratchFolder();
  const cwd = join(root, 'work');
  mkdirSync(cwd);
  const workspace = {
    root,
    database: join(root, 'state.db'),
    context: {
      sessionId: 1,
      callerId: 1,
      turnId: 1,
      callId: 1,
      cwd,
      folder: join(root, 'session'),
      allows: () => true,
      isSecret: () => false,
      mask: (text) => text,
      isHidden: (path) => isWithin(path, join(cwd, 'secrets')),
    },
    reopen() {
      workspace.db?.close();
      workspace.db = new Database(workspace.database);
      workspace.journal = new Journal(workspace.db);
      workspace.tools = fileTools(workspace.db, workspace.journal);
    },
    restart() {
      workspace.reopen();
      workspace.journal.recover();
    },
    plan(name, input) {
      const tool = workspace.tools.find((candidate) => candidate.name === name);
      return tool.plan(tool.input.parse(input), { ...workspace.context });
    },
    async run(plan, signal = new AbortController().signal) {
      const result = await plan.run(signal, undefined);
      result.commit?.();
      return result;
    },
    async call(name, input) {
      const plan = workspace.plan(name, input);
      await plan.preview();
      return (await workspace.run(plan)).text;
    },
    path: (name) => join(cwd, name),
    bytes: (name) => readFileSync(workspace.path(name)),
    put(name, content, sparseSize) {
      mkdirSync(dirname(workspace.path(name)), { recursive: true });
      writeFileSync(workspace.path(name), content);
      if (sparseSize) truncateSync(workspace.path(name), sparseSize);
    },
    /** Everything in the working folder: a file's text, or null. */
    tree: () =>
      Object.fromEntries(
        readdirSync(cwd, { recursive: true, withFileTypes: true }).map((entry) => {
          const path = join(entry.parentPath, entry.name);
          return [relative(cwd, path), entry.isFile() ? readFileSync(path, 'utf8') : null];
        }),
      ),
  };
  for (const [name, content] of Object.entries(files)) workspace.put(name, content);
  workspace.restart();
  onTestFinished(() => workspace.db.close());
  return workspace;
}
