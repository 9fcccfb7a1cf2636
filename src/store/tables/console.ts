/** The outbox rows that are for the console's chats. A query must repeat this to use their index. */
export const FOR_THE_CONSOLE = `substr(address, 1, 7) = '["web",'`;

// The console reads the other parts' tables, a page at a time.
export const CONSOLE_INDEXES = `
CREATE INDEX outbox_console ON outbox (address, id) WHERE ${FOR_THE_CONSOLE};
CREATE INDEX sessions_runs ON sessions (active_at) WHERE charter IS NOT NULL;
CREATE INDEX cards_decided ON cards (closed_at, id) WHERE closed_at IS NOT NULL;
`;
