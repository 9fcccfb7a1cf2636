export const KNOWLEDGE_TABLES = `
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
`;
