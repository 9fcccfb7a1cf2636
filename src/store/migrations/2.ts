// Format 2.
export const MIGRATION_2 = `
-- The scope of a memory of the kind 'session' is now 'session:' and its session's id. Format 1 did not record the id.
UPDATE memories SET scope = 'session:' WHERE kind = 'session';
DROP INDEX memories_by_title;
CREATE UNIQUE INDEX memories_by_title ON memories (scope, title) WHERE kind <> 'project';
DROP INDEX memories_by_standing;
CREATE INDEX memories_by_scope ON memories (scope);

-- What became of a run's messages: the outbox's newest id when it ended, and why one of them was given up.
ALTER TABLE automation_runs ADD COLUMN last_message INTEGER;
ALTER TABLE automation_runs ADD COLUMN undelivered TEXT;

-- Set while a turn waits for a model that cannot be reached.
ALTER TABLE turns ADD COLUMN waiting_since INTEGER;
ALTER TABLE turns ADD COLUMN retry_at INTEGER;
-- The same for all of an automation's runs in a row, and whether its chat has been told.
ALTER TABLE automations ADD COLUMN waiting_since INTEGER;
ALTER TABLE automations ADD COLUMN waiting_told INTEGER NOT NULL DEFAULT 0;

-- What an automation checks, if it is a watch, and what the checks have found. A watch has no due_at.
ALTER TABLE automations ADD COLUMN watch TEXT;
CREATE INDEX automations_watches ON automations (id) WHERE watch IS NOT NULL;
CREATE TABLE watch_states (
  automation_id INTEGER PRIMARY KEY,
  state TEXT NOT NULL,
  looked_at INTEGER NOT NULL,       -- a look that finds nothing new is recorded only now and then
  content TEXT                      -- masked and cut: what the next change is compared with
) STRICT;

-- The first entry of a session's history that holds more than its owner's words. Format 1 did not record it.
ALTER TABLE sessions ADD COLUMN outside_entry INTEGER;
UPDATE sessions SET outside_entry = 0 WHERE EXISTS (SELECT 1 FROM history WHERE session_id = sessions.id);

-- What a later edit or recall needs to know of a message, once its event is cleared. Neither holds its text.
ALTER TABLE inbox ADD COLUMN written TEXT;
ALTER TABLE inbox ADD COLUMN handed TEXT;
-- One row for each command whose reply is still being worked out.
CREATE TABLE owed_replies (id INTEGER PRIMARY KEY, address TEXT NOT NULL) STRICT;

-- A message that was sent has an error too, if it may not have arrived.
DROP INDEX outbox_failed;
CREATE INDEX outbox_failed ON outbox (created_at) WHERE error IS NOT NULL;
-- The hash of a call's good result, by which a turn that repeats itself is noticed.
ALTER TABLE calls ADD COLUMN result_hash TEXT;

-- The files that the scripts of a turn under way have put in output/.
CREATE TABLE script_drafts (
  turn_id INTEGER NOT NULL, caller_id INTEGER NOT NULL,
  wanted TEXT NOT NULL,             -- its path, had the name been free
  path TEXT NOT NULL, stamp TEXT NOT NULL,
  PRIMARY KEY (turn_id, caller_id, wanted)
) STRICT, WITHOUT ROWID;

-- The blocks of history entries that a provider refused for their content. It is sent a note in their place.
CREATE TABLE withheld_blocks (
  entry_id INTEGER NOT NULL, block INTEGER NOT NULL, provider TEXT NOT NULL,
  PRIMARY KEY (entry_id, block, provider)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER withheld_blocks_follow_history AFTER DELETE ON history
  BEGIN DELETE FROM withheld_blocks WHERE entry_id = old.id; END;

-- What a model is sent in place of an entry whose pictures have left the request.
CREATE TABLE entries_without_pictures (entry_id INTEGER PRIMARY KEY, blocks TEXT NOT NULL) STRICT;
CREATE TRIGGER entries_without_pictures_follow_history AFTER DELETE ON history
  BEGIN DELETE FROM entries_without_pictures WHERE entry_id = old.id; END;

CREATE TABLE allowed_sites (host TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The web addresses that a session was given, and did not make up.
CREATE TABLE given_addresses (
  id INTEGER PRIMARY KEY,
  session_id INTEGER NOT NULL,
  address TEXT NOT NULL,            -- for 'task', a host
  source TEXT NOT NULL CHECK (source IN ('owner', 'task', 'search', 'page')),
  UNIQUE (session_id, address, source)
) STRICT;

-- The calls that followed a page's link with no card. Only a session's latest turn is kept.
CREATE TABLE followed_links (
  session_id INTEGER NOT NULL, turn_id INTEGER NOT NULL, call_id INTEGER NOT NULL,
  UNIQUE (session_id, turn_id, call_id)
) STRICT;

-- NULL: the built-in engine.
ALTER TABLE turns ADD COLUMN engine TEXT;
-- What another engine has of a session.
CREATE TABLE engine_sessions (
  session_id INTEGER NOT NULL,
  engine TEXT NOT NULL,
  remote_id TEXT,                        -- the engine's own id of it
  cwd TEXT,                              -- the folder to which that belongs
  told_entry INTEGER NOT NULL DEFAULT 0, -- it knows the history up to this entry
  usd REAL DEFAULT 0,                    -- its total so far. NULL: unknown, for one that began elsewhere
  model TEXT,
  may_read_all INTEGER NOT NULL DEFAULT 0, -- an owner has accepted that nothing is hidden from it
  UNIQUE (session_id, engine)
) STRICT;

-- A job outlives the gateway. Its log is in the home's jobs/<id>/, and "output" is what it printed before that began.
ALTER TABLE processes RENAME TO jobs;
DROP INDEX processes_by_session;
DROP INDEX processes_running;
CREATE INDEX jobs_by_session ON jobs (session_id);
CREATE INDEX jobs_running ON jobs (session_id) WHERE outcome IS NULL;
ALTER TABLE jobs ADD COLUMN call_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN address TEXT NOT NULL DEFAULT '';
UPDATE jobs SET address = coalesce((SELECT address FROM sessions WHERE id = session_id), '');
ALTER TABLE jobs ADD COLUMN cwd TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN awaited INTEGER NOT NULL DEFAULT 1; -- 0: a command left it running
ALTER TABLE jobs ADD COLUMN deadline INTEGER;
ALTER TABLE jobs ADD COLUMN ended_at INTEGER;
ALTER TABLE jobs ADD COLUMN sandbox TEXT;
ALTER TABLE jobs ADD COLUMN stopping TEXT;                       -- why it is being stopped

-- The folders that were added to the knowledge base, whose new files are read too.
CREATE TABLE knowledge_folders (
  path TEXT PRIMARY KEY,
  -- Format 1 did not record removals. Until this is 1, any file that has no document may be one that was removed.
  removals_known INTEGER NOT NULL
) STRICT;
INSERT INTO knowledge_folders
  SELECT DISTINCT source, 0 FROM knowledge_documents WHERE source != path AND state IN ('ready', 'stale');

-- What the owner removed from those folders, and must not come back. A file keeps its identity when it is renamed.
CREATE TABLE knowledge_removed (
  path TEXT PRIMARY KEY,
  identity TEXT NOT NULL
) STRICT;

-- Every path here is a real path.
CREATE TABLE recent_projects (path TEXT PRIMARY KEY, used_at INTEGER NOT NULL) STRICT;
CREATE TABLE trusted_projects (path TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
-- What a trusted project's commands may reach: a host, or a secret file.
CREATE TABLE project_grants (
  project TEXT NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('site', 'secret')),
  name TEXT NOT NULL,
  PRIMARY KEY (project, kind, name)
) STRICT, WITHOUT ROWID;

-- What each project held when it was last looked at. The contents are in checkpoints.db, by their version.
CREATE TABLE snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL UNIQUE, used_at INTEGER NOT NULL) STRICT;
CREATE TABLE snapshot_files (
  snapshot_id INTEGER NOT NULL,
  name TEXT NOT NULL,               -- the path after the project's own
  stamp TEXT,                       -- NULL: only reading the file can tell whether it has changed
  state TEXT NOT NULL,
  PRIMARY KEY (snapshot_id, name)
) STRICT, WITHOUT ROWID;
-- A call or background process whose changes have not all been recorded yet.
CREATE TABLE recordings (id INTEGER PRIMARY KEY, subject TEXT NOT NULL, alive_until INTEGER NOT NULL) STRICT;
-- A task that changed something.
CREATE TABLE checkpoints (
  turn_id INTEGER PRIMARY KEY,
  session_id INTEGER NOT NULL,
  at INTEGER NOT NULL,
  undone TEXT CHECK (undone IN ('sure', 'all')),
  leftover TEXT CHECK (leftover IN ('kept', 'failed')), -- why the last undo or redo left some files as they were
  lasting TEXT NOT NULL DEFAULT '[]', -- what it did that no checkpoint holds
  request TEXT                        -- an undo or redo that has begun and not ended
) STRICT;
CREATE INDEX checkpoints_by_session ON checkpoints (session_id, turn_id);
CREATE TABLE changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  turn_id INTEGER NOT NULL,
  path TEXT NOT NULL,
  before TEXT,                      -- NULL: there was nothing at the path
  after TEXT,
  source TEXT NOT NULL CHECK (source IN ('tool', 'sandbox', 'command', 'unsure')),
  added INTEGER NOT NULL DEFAULT 0,
  removed INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX changes_by_turn ON changes (turn_id, path);

-- A forgotten session keeps its row, with its cost and its code. One in forgettings is not fully erased yet.
ALTER TABLE sessions ADD COLUMN forgotten INTEGER NOT NULL DEFAULT 0;
CREATE TABLE forgettings (id INTEGER PRIMARY KEY, address TEXT NOT NULL) STRICT;

-- The files that each session changed or made. Unlike its checkpoints, they are kept for as long as it is.
CREATE TABLE session_files (
  id INTEGER PRIMARY KEY AUTOINCREMENT, session_id INTEGER NOT NULL, path TEXT NOT NULL,
  UNIQUE (session_id, path)
) STRICT;
INSERT INTO session_files (session_id, path) SELECT session_id, path FROM sent_files WHERE instr(path, '/output/');
-- A task that changes thousands of files, as a checkout does, is not known by any one of them.
CREATE TRIGGER file_changed AFTER INSERT ON changes
WHEN new.source != 'unsure' AND 'file' IN (new.before ->> 'kind', new.after ->> 'kind')
  AND NOT EXISTS (SELECT 1 FROM changes WHERE turn_id = new.turn_id LIMIT 1 OFFSET 500)
BEGIN
  INSERT INTO session_files (session_id, path) SELECT session_id, new.path FROM checkpoints WHERE turn_id = new.turn_id
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER file_sent AFTER INSERT ON sent_files BEGIN
  INSERT INTO session_files (session_id, path) VALUES (new.session_id, new.path) ON CONFLICT DO NOTHING;
END;

-- The search indexes of conversations and of runs, whose rowids session-index.ts explains. They are filled in the background.
CREATE VIRTUAL TABLE session_words USING fts5 (words, columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO session_words (session_words, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE run_words USING fts5 (words, columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO run_words (run_words, rank) VALUES ('secure-delete', 1);
CREATE TABLE session_index (oldest INTEGER NOT NULL, newest INTEGER NOT NULL, file INTEGER NOT NULL) STRICT;
INSERT INTO session_index SELECT coalesce(max(id), 0) + 1, coalesce(max(id), 0), 0 FROM history;
CREATE TRIGGER entry_deleted AFTER DELETE ON history BEGIN
  DELETE FROM session_words WHERE rowid = (old.session_id << 32) | old.id;
  DELETE FROM run_words WHERE rowid = (old.session_id << 32) | old.id;
END;
CREATE TRIGGER session_file_deleted AFTER DELETE ON session_files BEGIN
  DELETE FROM session_words WHERE rowid = (old.session_id << 32) | (old.id + (1 << 31));
  DELETE FROM run_words WHERE rowid = (old.session_id << 32) | (old.id + (1 << 31));
END;
CREATE TRIGGER session_records_pruned AFTER DELETE ON sessions BEGIN
  DELETE FROM sent_files WHERE session_id = old.id;
  DELETE FROM session_files WHERE session_id = old.id;
  DELETE FROM given_addresses WHERE session_id = old.id;
  DELETE FROM followed_links WHERE session_id = old.id;
END;

-- Checkpoints take over the finished writes of the journal. The gateway moves their contents to checkpoints.db.
INSERT INTO checkpoints (turn_id, session_id, at)
  SELECT turn_id, session_id, max(at) FROM file_writes WHERE done = 1 GROUP BY turn_id;
WITH RECURSIVE made (id, turn_id, path, outermost) AS (
  SELECT id, turn_id, path, new_folder FROM file_writes WHERE done = 1 AND new_folder IS NOT NULL
  UNION ALL
  SELECT id, turn_id, rtrim(rtrim(path, replace(path, '/', '')), '/'), outermost FROM made
    WHERE length(path) > length(outermost) AND instr(path, '/')
)
INSERT INTO changes (turn_id, path, after, source)
  SELECT turn_id, path, '{"kind":"folder"}', 'tool' FROM made WHERE path != (SELECT path FROM file_writes WHERE id = made.id);
INSERT INTO changes (turn_id, path, before, after, source)
  SELECT turn_id, path,
    iif(old_version IS NULL, NULL, json_object('kind', 'file', 'version', old_version, 'held', json(iif(old_content IS NULL, 'false', 'true')))),
    json_object('kind', 'file', 'version', new_version, 'held', json(iif(instr(new_version, ':'), 'false', 'true'))),
    'tool'
  FROM file_writes WHERE done = 1 ORDER BY id;
CREATE TABLE journal_contents (version TEXT PRIMARY KEY, content BLOB NOT NULL) STRICT;
INSERT OR IGNORE INTO journal_contents
  SELECT old_version, old_content FROM file_writes WHERE done = 1 AND old_content IS NOT NULL;
DELETE FROM file_writes WHERE done = 1;
DROP INDEX file_writes_by_turn;
DROP INDEX file_writes_by_age;
DROP INDEX file_writes_unfinished;
ALTER TABLE file_writes DROP COLUMN done;
ALTER TABLE file_writes DROP COLUMN session_id;
ALTER TABLE file_writes DROP COLUMN turn_id;
ALTER TABLE file_writes DROP COLUMN at;
-- old_content leaves out this many bytes at each end, which the new content shares.
ALTER TABLE file_writes ADD COLUMN same_head INTEGER NOT NULL DEFAULT 0;
ALTER TABLE file_writes ADD COLUMN same_tail INTEGER NOT NULL DEFAULT 0;
`;
