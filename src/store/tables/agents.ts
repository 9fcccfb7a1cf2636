export const AGENT_TABLES = `
CREATE TABLE agents (
  name TEXT PRIMARY KEY,
  definition TEXT NOT NULL,
  retired INTEGER NOT NULL DEFAULT 0 -- deleted by a model, which may not bring it back with more rights
) STRICT;

-- The sessions that have been told a project's instructions, and so must hear when those stop applying.
CREATE TABLE instructed_sessions (session_id INTEGER PRIMARY KEY) STRICT;
`;
