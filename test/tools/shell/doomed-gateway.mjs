// Runs one command in the background and one in the foreground, and waits to be killed.
import { join } from 'node:path';
import { runnerImport } from 'vite';

const [root, command] = process.argv.slice(2);
const load = async (path) => (await runnerImport(join(import.meta.dirname, '../../../src', path))).module;
const { Database } = await load('store/database.ts');
const { Jobs } = await load('tools/shell/jobs.ts');
const { shellTools } = await load('tools/shell/index.ts');

const jobs = new Jobs({ db: new Database(join(root, 'state.db')), home: root });
const screen = async () => ({ needs: [], prelude: '', note: '' });
const [bash] = shellTools({ env: () => process.env, screen, jobs, confine: () => [] });
const context = {
  sessionId: 1,
  turnId: 1,
  callId: 1,
  address: { channel: 'test', chat: '1' },
  room: 30_000,
  cwd: root,
  folder: root,
  mask: String,
  sandbox: () => undefined,
};
for (const background of [true, false]) {
  await bash.plan({ command, background }, context).run(new AbortController().signal);
}
