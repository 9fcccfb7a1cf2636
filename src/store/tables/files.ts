export const FILE_TABLES = `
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
`;
