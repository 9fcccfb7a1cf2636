// Times are milliseconds since 1970. An `address` is a packed Address. Every query that runs per step
// has an index, mostly a partial one over the work in flight, so its cost does not grow with the past.
export const CORE_TABLES = `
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
`;
