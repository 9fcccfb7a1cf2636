// Runs one command in the background and one in the foreground, and waits to be killed.
import { join } from 'node:path';
import { runnerImport } from 'vite';

const [root, command] = process.argv.slice(2);
const load = async (path) => (await runnerImport(join(import.meta.dirname, '../../../src', path))).module;
const { Database } = await load('store/database.ts');
const { BackgroundProcesses } = await load('tools/shell/background.ts');
const { shellTools } = await load('tools/shell/index.ts');

const processes = new BackgroundProcesses(new Database(join(root, 'state.db')), () => {});
const screen = async () => ({ needs: [], prelude: '', note: '' });
const [bash] = shellTools({ env: () => process.env, screen, background: processes, confine: () => [] });
const context = {
  sessionId: 1,
  turnId: 1,
  callId: 1,
  room: 30_000,
  cwd: root,
  folder: root,
  mask: String,
  sandbox: () => undefined,
};
for (const background of [true, false]) {
  await bash.plan({ command, background }, context).run(new AbortController().signal);
}
