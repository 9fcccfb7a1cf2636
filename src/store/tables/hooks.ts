export const HOOK_TABLES = `
-- End-of-turn hooks that are still to run. One that is running at start-up was cut off. A finished one is deleted.
CREATE TABLE hook_runs (
  id      INTEGER PRIMARY KEY,
  command TEXT NOT NULL, -- a digest of it, since a command can hold a secret
  name    TEXT NOT NULL,
  event   TEXT NOT NULL, -- its standard input, masked
  address TEXT NOT NULL,
  running INTEGER NOT NULL DEFAULT 0
) STRICT;
`;
