export const AUTOMATIONS_TABLES = `
CREATE TABLE automations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  code TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  address TEXT NOT NULL,
  trigger TEXT NOT NULL,
  zone TEXT NOT NULL,
  job TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('active', 'paused', 'finished')),
  due_at INTEGER,                   -- only while it is active, and never for a webhook
  token_hash TEXT,                  -- only for a webhook
  failures INTEGER NOT NULL DEFAULT 0 -- in a row
) STRICT;
CREATE INDEX automations_due ON automations (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX automations_webhooks ON automations (id) WHERE token_hash IS NOT NULL;
CREATE INDEX automations_finished ON automations (id) WHERE state = 'finished';

CREATE TABLE automation_runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  automation_id INTEGER NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('queued', 'running', 'done', 'silent', 'failed', 'stopped', 'skipped')),
  at INTEGER NOT NULL,              -- when it was due
  late INTEGER NOT NULL DEFAULT 0,
  body TEXT,                        -- a webhook's, until its run begins
  session_id INTEGER,
  usd REAL NOT NULL DEFAULT 0,
  gist TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX automation_runs_of ON automation_runs (automation_id, id);
CREATE UNIQUE INDEX automation_runs_one_at_a_time ON automation_runs (automation_id) WHERE state = 'running';
`;
