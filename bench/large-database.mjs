// A gateway with a long history: the same program, started on a copy of a database of a million messages.
import { closeSync, copyFileSync, fsyncSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { proseGenerator } from './knowledge.mjs';
import { loadSource } from './source.mjs';
import { gateway } from './subjects.mjs';

export const SESSIONS = 10_000;
export const MESSAGES = 1_000_000;
const TURNS = MESSAGES / 2;
const CHATS = 500;
const WORDS = 'Some words of about the length that a message in a chat has, more or less, on an ordinary day.';
const SENTENCES = 20_011;
/** Said once, in the oldest session. */
const RARE = 'The zebrafish needs a new tank. 疏散楼梯太窄了。';

/** Each table, its row count, and SQL for its columns by row number `n`. The benchmark then uses the same chats. */
function rowsAt(now) {
  const address = `json_array('telegram', CAST(1001 + n % ${CHATS} AS TEXT))`;
  const session = `1 + n % ${SESSIONS}`;
  const blocks = `json_array(json_object('type', 'text', 'text', iif(n, (SELECT text FROM sentences WHERE id = n % ${SENTENCES}), '${RARE}')))`;
  // biome-ignore format: a table
  return [
    ['sessions', SESSIONS, { code: `'old' || n`, address, title: `'Task ' || n`, folder: `'/gone/' || n`, chosen: `'{}'`, active_at: `${now} - n` }],
    ['history', MESSAGES, { session_id: `1 + n / ${MESSAGES / SESSIONS}`, turn_id: '1 + n / 2', role: `iif(n % 2, 'assistant', 'user')`, mail_from: 'iif(n % 2, NULL, 0)', blocks, created_at: now }],
    ['turns', TURNS, { session_id: session, root_session_id: session, address, title: `'Task'`, model: `'m'`, state: `'ended'`, counted_at: now, started_at: now }],
    ['inbox', TURNS, { channel: `'telegram'`, event_id: `'old' || n`, address, received_at: now }],
    ['outbox', TURNS, { address, place: 1, session_id: session, state: `'sent'`, content: `json_object('text', '${WORDS}')`, created_at: now }],
    ['calls', TURNS / 2, { session_id: session, turn_id: '1 + n', entry_id: '2 + 2 * n', position: 0, use_id: `'use' || n`, tool: `'run_bash'`, input: `'{"command":"ls"}'`, state: `'done'`, told: `'result'`, since: now }],
    ['cards', TURNS / 10, { code: `'old' || n`, queue: `'session:' || (${session})`, session_id: session, about: `json_object('kind', 'call', 'id', 1 + n)`, content: `'{}'`, state: `'closed'`, closed_at: now }],
  ];
}

export async function gatewayWithLargeDatabase() {
  const { Database } = await loadSource('past', ['store/database']);
  const folder = mkdtempSync(join(tmpdir(), 'nodgate-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const original = join(folder, 'past.db');
  const db = new Database(original);
  const prose = proseGenerator();
  db.run('CREATE TEMP TABLE sentences (id INTEGER PRIMARY KEY, text TEXT)');
  for (let id = 0; id < SENTENCES; id++)
    db.run('INSERT INTO sentences VALUES (?, ?)', id, id % 2 ? prose('zh').slice(0, 40) : prose('en').slice(0, 100));
  for (const [table, count, columns] of rowsAt(Date.now())) {
    db.run(`WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT ${count})
      INSERT INTO ${table} (${Object.keys(columns)}) SELECT ${Object.values(columns)} FROM numbers`);
  }
  // As an upgrade leaves it: nothing is indexed yet.
  db.run('UPDATE session_index SET oldest = ?, newest = ?', MESSAGES + 1, MESSAGES);
  db.close();
  return {
    ...gateway,
    database: original,
    name: 'With a past',
    prepare(options) {
      const prepared = gateway.prepare(options);
      const copy = join(prepared.env.NODGATE_HOME, 'nodgate.db');
      copyFileSync(original, copy);
      // Otherwise the gateway's first flush would wait for the copy.
      const descriptor = openSync(copy, 'r+');
      fsyncSync(descriptor);
      closeSync(descriptor);
      return prepared;
    },
  };
}
