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
`;
