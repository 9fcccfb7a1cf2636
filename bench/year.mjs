// The size of the home after a month and after a year of a task that runs every five minutes. One run is real: it runs
// a command and reports. Its rows are then copied for each later run, and the real index and pruning work on them daily.
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { question, startAnthropic, toolCallReply } from './anthropic.mjs';
import { loadSource } from './source.mjs';
import { gateway } from './subjects.mjs';

const EVERY_MS = 5 * 60_000;
const RUNS_A_DAY = 288;
/** The ids of run `n` are those of the real run plus `n` times this. */
const ID_STEP = 10;
const IDS = ['id', 'session_id', 'root_session_id', 'turn_id', 'entry_id'];
const TIMES = ['active_at', 'created_at', 'started_at', 'counted_at', 'since'];

async function runOnce({ agent, events, db }) {
  const message = { address: { channel: 'telegram', chat: '1' }, summary: 'Check the disk' };
  const ended = once(events, 'turnEnded');
  const blocks = [{ type: 'text', text: question(1) }];
  const id = agent.runUnattended({ ...message, blocks }, question(1), { mode: 'ask', folders: [], commands: [] });
  await ended;
  if (!db.get(`SELECT 1 FROM calls WHERE state = 'done'`)) throw new Error("The run's command failed.");
  db.run(`UPDATE outbox SET state = 'sent'`);
  return id;
}

/** A statement for each table in which the run left rows. It adds the day's runs, from the number that it is given. */
function copiers(db, id) {
  const tables = db.all(`SELECT list.name FROM pragma_table_list list, pragma_table_info(list.name) info
    WHERE list.type = 'table' AND info.name = 'session_id'`);
  const shifted = ({ name }) => {
    if (IDS.includes(name)) return `${name} + n * ${ID_STEP}`;
    if (TIMES.includes(name)) return `${name} + n * ${EVERY_MS}`;
    return ['code', 'folder'].includes(name) ? `${name} || printf('%06d', n)` : name;
  };
  return [['sessions', 'id'], ...tables.map(({ name }) => [name, 'session_id'])].map(([table, key]) => {
    db.run(`CREATE TEMP TABLE real_${table} AS SELECT * FROM ${table} WHERE ${key} = ${id}`);
    return `WITH RECURSIVE runs (n) AS (SELECT CAST(? AS INTEGER) UNION ALL SELECT n + 1 FROM runs LIMIT ${RUNS_A_DAY})
      INSERT INTO ${table} SELECT ${db.all('SELECT name FROM pragma_table_info(?)', table).map(shifted)}
      FROM runs CROSS JOIN real_${table}`;
  });
}

function bytesIn(home, db) {
  // As a clean stop does.
  db.get('PRAGMA wal_checkpoint(TRUNCATE)');
  const files = readdirSync(home, { recursive: true }).map((name) => statSync(join(home, name)));
  return files.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
}

function rowsIn(db) {
  const tables = db.all(`SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual')`);
  return tables.reduce((sum, { name }) => sum + db.get(`SELECT count(*) AS count FROM ${name}`).count, 0);
}

export async function homeSizes() {
  const { openBase, createCore, registerFeatures, pruneOnce } = await loadSource('year', [
    'gateway/base',
    'gateway/core',
    'gateway/pruning/pruning',
    'gateway/register',
  ]);
  const folder = mkdtempSync(join(tmpdir(), 'nodgate-bench-'));
  const anthropic = await startAnthropic((last) =>
    last.includes('tool_result') ? undefined : toolCallReply('run_bash', { command: 'df -h .' }),
  );
  const env = { PATH: process.env.PATH, ...gateway.prepare({ folder, baseUrl: anthropic.url, owners: [1] }).env };
  const base = openBase(env, () => false);
  try {
    base.store.write(['sessions', 'folder'], join(folder, 'sessions'));
    const core = createCore(base, { env, announce: () => {} });
    registerFeatures(core, []);
    const { db, home, search } = core;
    const began = Date.now();
    const statements = copiers(db, await runOnce(core));
    const measure = () => ({ bytes: bytesIn(home, db), rows: rowsIn(db) });
    const sizes = {};
    for (let day = 1; day <= 365; day++) {
      db.transaction(() => {
        for (const sql of statements) db.run(sql, 1 + (day - 1) * RUNS_A_DAY);
        db.run(
          `INSERT INTO spending SELECT date(day, ?), model, requests, usd, input, cache_read, cache_write, output
           FROM spending ORDER BY day DESC LIMIT 1`,
          '+1 day',
        );
      });
      while (search.index.step());
      await pruneOnce(core, [], began + day * RUNS_A_DAY * EVERY_MS, async () => {});
      if (day === 30) sizes.month = measure();
    }
    return { ...sizes, year: measure() };
  } finally {
    base.close();
    anthropic.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
