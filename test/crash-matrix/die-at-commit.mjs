// `node --import die-at-commit.mjs?commit=7&side=before`: kills the process just before or just after its
// seventh commit. Only commits that change something count.
// With `&from=SIGUSR2`, counting begins at that signal. With `&only=`, a commit must hold SQL that matches that pattern.
import { realpathSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';

const Sqlite = createRequire(realpathSync(process.argv[1]))('better-sqlite3');
const { commit, side, from, only = '' } = Object.fromEntries(new URL(import.meta.url).searchParams);
const statements = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
const { get } = statements;

const committed = new WeakMap();
let commits = from ? Number.NEGATIVE_INFINITY : 0;
let depth = 0;
const wanted = new RegExp(only);
let isWanted = false;

if (from) {
  process.once(from, () => {
    commits = 0;
    writeSync(2, 'COUNTING COMMITS\n');
  });
}

/** Moves with each row that this connection changes, and with the schema. */
function progressOf(db) {
  return get.call(db.prepare('SELECT total_changes() + schema_version AS n FROM pragma_schema_version')).n;
}

function dieIf(now) {
  if (now !== side || commits !== Number(commit)) return;
  writeSync(2, 'DIED AT COMMIT\n');
  process.kill(process.pid, 'SIGKILL');
}

/** Runs `finish`, which commits. */
function committing(db, finish) {
  const progress = progressOf(db);
  const counts = isWanted && progress !== committed.get(db);
  isWanted = false;
  committed.set(db, progress);
  if (!counts) return finish();
  commits++;
  dieIf('before');
  const result = finish();
  dieIf('after');
  return result;
}

/** A lone write commits by itself. A transaction around it opens the moment before that. */
function alone(db, write) {
  db.exec('BEGIN');
  try {
    return write();
  } finally {
    committing(db, () => db.exec('COMMIT'));
  }
}

for (const method of ['run', 'get', 'all']) {
  const original = statements[method];
  statements[method] = function (...parameters) {
    const { database: db, source } = this;
    const execute = () => original.apply(this, parameters);
    if (!db.inTransaction) depth = 0;
    isWanted ||= wanted.test(source);
    if (!committed.has(db)) committed.set(db, progressOf(db));
    if (/^(BEGIN|SAVEPOINT)/.test(source)) depth++;
    else if (/^(COMMIT|RELEASE)/.test(source) && --depth === 0) return committing(db, execute);
    else if (!db.inTransaction && !this.readonly && !source.startsWith('PRAGMA')) return alone(db, execute);
    return execute();
  };
}
