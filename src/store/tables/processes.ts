export const PROCESS_TABLES = `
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
`;
