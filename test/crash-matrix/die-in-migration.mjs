// `node --import die-in-migration.mjs?stage=half`: kills the process at that stage of the upgrade from format 1.
import { realpathSync, statSync, truncateSync } from 'node:fs';
import { createRequire } from 'node:module';

const Sqlite = createRequire(realpathSync(process.argv[1]))('better-sqlite3');
const stage = new URL(import.meta.url).searchParams.get('stage');
const statements = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
const { exec } = Sqlite.prototype;
const { run } = statements;
let hasMigrated = false;

function dieAt(now) {
  if (now === stage) process.kill(process.pid, 'SIGKILL');
}

Sqlite.prototype.exec = function (sql) {
  if (!sql.includes('CREATE TABLE journal_contents')) return exec.call(this, sql);
  // With so small a cache, pages are written before the commit, as those of a large database are.
  exec.call(this, 'PRAGMA cache_size = 1');
  const middle = sql.indexOf(';\n\n', sql.length / 2) + 1;
  exec.call(this, sql.slice(0, middle));
  dieAt('half');
  hasMigrated = true;
  return exec.call(this, sql.slice(middle));
};

statements.run = function (...parameters) {
  const { source } = this;
  const isCommit = hasMigrated && source === 'COMMIT';
  if (isCommit) dieAt('uncommitted');
  if (source.startsWith('DELETE FROM journal_contents')) dieAt('contents-saved');
  const result = run.apply(this, parameters);
  if (isCommit) dieAt('committed');
  if (source.startsWith('INSERT INTO contents')) dieAt('contents-unsaved');
  if (source.startsWith('VACUUM INTO') && stage === 'copy') {
    truncateSync(parameters[0], statSync(parameters[0]).size / 2);
    dieAt('copy');
  }
  return result;
};
