// Format 1. It is released, so it is never edited: a test holds its digest.
// Times are milliseconds since 1970. An `address` is a packed Address. Every query that runs per step
// has an index, mostly a partial one over the work in flight, so its cost does not grow with the past.
export const MIGRATION_1 = `
CREATE TABLE channel_state (
  channel TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
  PRIMARY KEY (channel, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE clock (id INTEGER PRIMARY KEY CHECK (id = 1), seen_at INTEGER NOT NULL, doubted_until INTEGER NOT NULL) STRICT;

CREATE TABLE paired_owners (person TEXT PRIMARY KEY, name TEXT NOT NULL, paired_at INTEGER NOT NULL) STRICT;
CREATE TABLE strangers (person TEXT PRIMARY KEY, told_at INTEGER NOT NULL) STRICT;

CREATE TABLE inbox (
  id INTEGER PRIMARY KEY,
  channel TEXT NOT NULL,
  event_id TEXT NOT NULL,
  address TEXT NOT NULL,
  event TEXT,                       -- NULL once handled; the row stays, to recognise a repeat
  received_at INTEGER NOT NULL,
  UNIQUE (channel, event_id)
) STRICT;
CREATE INDEX inbox_waiting ON inbox (address, id) WHERE event IS NOT NULL;

CREATE TABLE chats (
  address TEXT PRIMARY KEY,
  direct INTEGER NOT NULL,
  language TEXT NOT NULL,
  owner TEXT,                       -- the owner who last spoke here
  speaker TEXT NOT NULL,            -- the name of whoever last spoke here
  seen_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX chats_of_owners ON chats (owner, seen_at) WHERE direct AND owner IS NOT NULL;

CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  address TEXT NOT NULL,
  place INTEGER NOT NULL,           -- its order among the address's pending rows
  key TEXT,                         -- names a message that will be revised or retracted
  session_id INTEGER,
  state TEXT NOT NULL CHECK (state IN ('pending', 'sent', 'failed')),
  content TEXT,                     -- NULL on a pending row: remove the message
  revision INTEGER NOT NULL DEFAULT 0,
  rest TEXT,                        -- the parts still to send, once some have gone
  due_at INTEGER NOT NULL DEFAULT 0,
  offered INTEGER NOT NULL DEFAULT 0, -- a copy has gone to another app
  refusals INTEGER NOT NULL DEFAULT 0, -- that may be its own fault
  passed INTEGER NOT NULL DEFAULT 0, -- another message has gone since
  receipt TEXT,
  error TEXT,
  created_at INTEGER NOT NULL,
  file BLOB
) STRICT;
CREATE INDEX outbox_pending ON outbox (address, place) WHERE state = 'pending';
CREATE INDEX outbox_failed ON outbox (created_at) WHERE state = 'failed';
CREATE INDEX outbox_keys ON outbox (key) WHERE key IS NOT NULL;

CREATE TABLE holds (
  address TEXT PRIMARY KEY,
  until INTEGER,                    -- NULL: until the person writes or the channel is back
  firm INTEGER NOT NULL,            -- the platform named the time, so nothing lifts it early
  attempts INTEGER NOT NULL,
  reason TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE sessions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  code TEXT NOT NULL UNIQUE,
  address TEXT NOT NULL,            -- where it was last spoken to
  title TEXT,
  folder TEXT NOT NULL,
  chosen TEXT NOT NULL,             -- settings that override the config
  guest TEXT,                       -- the name of the guest who last spoke in it
  briefed TEXT NOT NULL DEFAULT '{}', -- the facts that the model has been told in this epoch
  epoch_hash TEXT,
  epoch_entry INTEGER NOT NULL DEFAULT 0, -- the last entry whose reasoning is left out
  context_entry INTEGER NOT NULL DEFAULT 0, -- the first entry that is sent
  agent TEXT,                       -- the one chosen for it, in place of its channel's
  ways TEXT NOT NULL DEFAULT '{}',  -- plan mode, the /verify command, the team
  parent_id INTEGER,                -- of a child session: a subtask, a team member or a fork
  inherits_to INTEGER,              -- the last entry of its parent's history that it is sent too
  charter TEXT,                     -- the rights of an automation's run
  offered INTEGER NOT NULL DEFAULT 0, -- the model has had its chance to offer a skill
  compaction_asked INTEGER NOT NULL DEFAULT 0,
  usd REAL NOT NULL DEFAULT 0,
  active_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_recent ON sessions (active_at) WHERE title IS NOT NULL AND charter IS NULL;
CREATE INDEX sessions_children ON sessions (parent_id) WHERE parent_id IS NOT NULL;

CREATE TABLE chat_sessions (
  address TEXT PRIMARY KEY,
  session_id INTEGER,
  chosen TEXT NOT NULL DEFAULT '{}', -- what a new session here starts with
  show_tools INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
CREATE INDEX chat_sessions_session ON chat_sessions (session_id);

CREATE TABLE folders (
  session_id INTEGER NOT NULL, path TEXT NOT NULL, read_only INTEGER NOT NULL,
  PRIMARY KEY (session_id, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE mailbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('waking', 'quiet', 'held')),
  address TEXT NOT NULL,
  person TEXT,
  summary TEXT NOT NULL,
  blocks TEXT NOT NULL
) STRICT;
CREATE INDEX mailbox_session ON mailbox (session_id, id);
CREATE INDEX mailbox_waking ON mailbox (session_id) WHERE state = 'waking';

CREATE TABLE history (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER NOT NULL,
  turn_id INTEGER NOT NULL,
  role TEXT NOT NULL CHECK (role IN ('user', 'assistant')),
  measured INTEGER,
  mail_from INTEGER,
  created_at INTEGER NOT NULL,
  blocks TEXT NOT NULL
) STRICT;
CREATE INDEX history_session ON history (session_id, id);
CREATE TRIGGER history_is_append_only BEFORE UPDATE ON history BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER NOT NULL,
  address TEXT NOT NULL,
  person TEXT,
  title TEXT NOT NULL,
  model TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('running', 'sleeping', 'paused', 'ended')),
  outcome TEXT NOT NULL DEFAULT 'done',
  answer TEXT NOT NULL DEFAULT '',
  starts INTEGER NOT NULL DEFAULT 0, -- of the gateway, since this turn last finished a step
  errand TEXT,                      -- set if the gateway began it for its own ends
  root_session_id INTEGER NOT NULL, -- the session that the person knows: its own, unless that is a child
  root_turn_id INTEGER,             -- of a subtask: the turn whose budget and stop it shares
  call_id INTEGER,                  -- of a subtask: the call that waits for it
  compactions INTEGER NOT NULL DEFAULT 0, -- since its last reply
  steps INTEGER NOT NULL DEFAULT 0,
  usd REAL NOT NULL DEFAULT 0,
  allowed_from_steps INTEGER NOT NULL DEFAULT 0,
  allowed_from_usd REAL NOT NULL DEFAULT 0,
  worked_ms INTEGER NOT NULL DEFAULT 0,
  counted_at INTEGER NOT NULL,
  started_at INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX turns_one_at_a_time ON turns (session_id) WHERE state != 'ended';
CREATE INDEX turns_family ON turns (root_session_id) WHERE state != 'ended';
CREATE INDEX turns_ended ON turns (session_id) WHERE state = 'ended';
CREATE INDEX turns_subtasks ON turns (root_turn_id) WHERE root_turn_id IS NOT NULL;

CREATE TABLE calls (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER NOT NULL,
  turn_id INTEGER NOT NULL,
  entry_id INTEGER NOT NULL,        -- the reply that made it
  position INTEGER NOT NULL,
  use_id TEXT NOT NULL,             -- its id in the history
  tool TEXT NOT NULL,
  input TEXT NOT NULL,
  replaces INTEGER,                 -- the call that a person edited into this one
  state TEXT NOT NULL,
  told TEXT NOT NULL DEFAULT 'nothing' CHECK (told IN ('nothing', 'pending', 'result', 'never')),
  origin TEXT NOT NULL DEFAULT 'model',
  subject TEXT NOT NULL DEFAULT '',
  found TEXT,                       -- effects that it came upon while running
  card_id INTEGER,
  shown TEXT,                       -- what its card showed
  answer TEXT,
  repeatable INTEGER NOT NULL DEFAULT 0,
  since INTEGER NOT NULL,           -- when it entered its state
  took_ms INTEGER,
  result TEXT
) STRICT;
CREATE INDEX calls_untold ON calls (session_id, entry_id, position) WHERE told != 'result';
CREATE INDEX calls_turn ON calls (turn_id, entry_id, position);

CREATE TABLE cards (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  code TEXT NOT NULL UNIQUE,        -- never reused, so an old button cannot decide a new card
  queue TEXT NOT NULL,
  session_id INTEGER NOT NULL,
  about TEXT NOT NULL,
  content TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('queued', 'open', 'closed')),
  expires_at INTEGER,
  editor TEXT,                      -- the owner whose next message is the correction
  decision TEXT,
  repeated INTEGER NOT NULL DEFAULT 0, -- it expired, and has been asked for again
  closed_at INTEGER
) STRICT;
CREATE UNIQUE INDEX cards_one_at_a_time ON cards (queue) WHERE state = 'open';
CREATE INDEX cards_waiting ON cards (session_id, id) WHERE state != 'closed';

CREATE TABLE spending (
  day TEXT NOT NULL, model TEXT NOT NULL, requests INTEGER NOT NULL, usd REAL NOT NULL,
  input INTEGER NOT NULL, cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL, output INTEGER NOT NULL,
  PRIMARY KEY (day, model)
) STRICT, WITHOUT ROWID;

-- What a day had cost when its allowance was last granted again.
CREATE TABLE allowances (day TEXT PRIMARY KEY, usd REAL NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE sent_files (
  session_id INTEGER NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL,
  PRIMARY KEY (session_id, path)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER session_pruned AFTER DELETE ON sessions BEGIN
  DELETE FROM folders WHERE session_id = old.id;
  DELETE FROM mailbox WHERE session_id = old.id;
  DELETE FROM seen_files WHERE session_id = old.id;
  DELETE FROM image_checks WHERE session_id = old.id;
  DELETE FROM instructed_sessions WHERE session_id = old.id;
END;

-- What each session last read or wrote, so that it never overwrites a change it has not seen.
CREATE TABLE seen_files (
  session_id INTEGER NOT NULL,
  path TEXT NOT NULL,
  version TEXT NOT NULL,
  PRIMARY KEY (session_id, path)
) STRICT, WITHOUT ROWID;

-- One row for each file written, with what it takes to put the file back.
CREATE TABLE file_writes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER NOT NULL,
  turn_id INTEGER NOT NULL,
  at INTEGER NOT NULL,
  done INTEGER NOT NULL DEFAULT 0,  -- 0 until the whole batch is in place
  path TEXT NOT NULL,
  temp TEXT NOT NULL,
  new_folder TEXT,                  -- the outermost folder made for the file
  old_version TEXT,                 -- NULL: there was no file
  new_version TEXT,                 -- NULL: the new content is not ready yet
  old_content BLOB                  -- NULL: there was no file, or it was too big to keep
) STRICT;
CREATE INDEX file_writes_by_turn ON file_writes (session_id, turn_id, path);
CREATE INDEX file_writes_by_age ON file_writes (at);
CREATE INDEX file_writes_unfinished ON file_writes (id) WHERE done = 0;

-- Only a session's latest turn is kept.
CREATE TABLE image_checks (
  turn_id INTEGER NOT NULL,
  path TEXT NOT NULL,
  session_id INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  PRIMARY KEY (turn_id, path)
) STRICT;

-- Commands that run in the background. One with no outcome at start-up died with the gateway.
CREATE TABLE processes (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER NOT NULL,
  turn_id    INTEGER NOT NULL,
  command    TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  outcome    TEXT,
  output     TEXT NOT NULL DEFAULT '' -- masked and cut; stored when it ends
) STRICT;
CREATE INDEX processes_by_session ON processes (session_id);
CREATE INDEX processes_running ON processes (session_id) WHERE outcome IS NULL;

-- A row is never changed and its id is never used again, so an old button cannot delete a newer text.
CREATE TABLE memories (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  -- A project's folder, or '' for a personal memory. Only those have a title.
  scope TEXT NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('semantic', 'procedural', 'session', 'project')),
  title TEXT NOT NULL COLLATE NOCASE,
  content TEXT NOT NULL,
  saved_at INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX memories_by_title ON memories (title) WHERE scope = '';
CREATE INDEX memories_by_standing ON memories (scope, kind <> 'session');

CREATE VIRTUAL TABLE memory_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'porter unicode61');
CREATE TRIGGER memory_forgotten AFTER DELETE ON memories BEGIN
  DELETE FROM memory_words WHERE rowid = old.id;
END;

-- One reading of a file. It is written and erased in small steps, and searched only while it is ready.
CREATE TABLE knowledge_documents (
  id INTEGER PRIMARY KEY,
  path TEXT NOT NULL,
  source TEXT NOT NULL, -- what the owner added: this file, or a folder above it
  stamp TEXT NOT NULL, -- differs once the file has changed
  passages INTEGER NOT NULL DEFAULT 0,
  state TEXT NOT NULL CHECK (state IN ('draft', 'ready', 'stale', 'gone'))
) STRICT;
CREATE INDEX knowledge_documents_by_path ON knowledge_documents (path);
CREATE INDEX knowledge_documents_by_state ON knowledge_documents (state);

CREATE TABLE knowledge_passages (
  id INTEGER PRIMARY KEY,
  document_id INTEGER NOT NULL,
  place TEXT NOT NULL,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX knowledge_passages_by_document ON knowledge_passages (document_id);

-- Its rowid is the passage's id.
CREATE VIRTUAL TABLE knowledge_index USING fts5 (
  words, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);

CREATE TABLE knowledge_imports (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  address TEXT NOT NULL
) STRICT;

CREATE TABLE knowledge_queue (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  import_id INTEGER NOT NULL,
  source TEXT NOT NULL,
  path TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('waiting', 'added', 'failed', 'skipped')),
  problem TEXT
) STRICT;
CREATE INDEX knowledge_queue_by_import ON knowledge_queue (import_id, state);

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

CREATE TABLE calendar_events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  uid TEXT NOT NULL UNIQUE,
  ics TEXT NOT NULL,                -- a VCALENDAR: the event, its changed occurrences and its zones
  address TEXT NOT NULL,            -- the chat that its reminders go to
  first_at INTEGER NOT NULL,        -- no occurrence lies outside these two, in any zone
  last_at INTEGER NOT NULL,
  reminded_to INTEGER NOT NULL,     -- reminders up to this time have been dealt with
  remind_at INTEGER,                -- the next one
  zone TEXT NOT NULL                -- the gateway's zone when that was worked out
) STRICT;
CREATE INDEX calendar_spans ON calendar_events (last_at, first_at);
CREATE INDEX calendar_due ON calendar_events (remind_at, zone) WHERE remind_at IS NOT NULL;

-- What /inbox shows. The table named inbox is another thing: events from the platforms.
CREATE TABLE reading_list (
  id INTEGER PRIMARY KEY AUTOINCREMENT,   -- never reused, so an old button cannot reach a new item
  title TEXT NOT NULL,
  text TEXT NOT NULL,
  from_guest INTEGER NOT NULL,
  unread INTEGER NOT NULL DEFAULT 1,
  created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX reading_list_order ON reading_list (unread, id);

CREATE TABLE agents (
  name TEXT PRIMARY KEY,
  definition TEXT NOT NULL,
  retired INTEGER NOT NULL DEFAULT 0 -- deleted by a model, which may not bring it back with more rights
) STRICT;

-- The sessions that have been told a project's instructions, and so must hear when those stop applying.
CREATE TABLE instructed_sessions (session_id INTEGER PRIMARY KEY) STRICT;

-- End-of-turn hooks that are still to run. One that is running at start-up was cut off. A finished one is deleted.
CREATE TABLE hook_runs (
  id      INTEGER PRIMARY KEY,
  command TEXT NOT NULL, -- a digest of it, since a command can hold a secret
  name    TEXT NOT NULL,
  event   TEXT NOT NULL, -- its standard input, masked
  address TEXT NOT NULL,
  running INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX outbox_console ON outbox (address, id) WHERE substr(address, 1, 7) = '["web",';
CREATE INDEX sessions_runs ON sessions (active_at) WHERE charter IS NOT NULL;
CREATE INDEX cards_decided ON cards (closed_at, id) WHERE closed_at IS NOT NULL;
`;
