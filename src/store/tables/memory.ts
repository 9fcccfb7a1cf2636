export const MEMORY_TABLES = `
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
`;
