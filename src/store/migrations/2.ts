// Format 2.
export const MIGRATION_2 = `
-- The session that a memory of the kind 'session' belongs to. One from format 1 has none.
ALTER TABLE memories ADD COLUMN session_id INTEGER;

-- What became of a run's messages: the outbox's newest id when it ended, and why one of them was given up.
ALTER TABLE automation_runs ADD COLUMN last_message INTEGER;
ALTER TABLE automation_runs ADD COLUMN undelivered TEXT;
`;
