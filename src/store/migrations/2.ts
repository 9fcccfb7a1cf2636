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

-- The first entry of a session's history that holds more than its owner's words. Format 1 did not record it.
ALTER TABLE sessions ADD COLUMN outside_entry INTEGER;
UPDATE sessions SET outside_entry = 0 WHERE EXISTS (SELECT 1 FROM history WHERE session_id = sessions.id);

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
`;
