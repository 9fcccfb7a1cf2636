// Format 2.
export const MIGRATION_2 = `
-- The session that a memory of the kind 'session' belongs to. One from format 1 has none.
ALTER TABLE memories ADD COLUMN session_id INTEGER;
`;
