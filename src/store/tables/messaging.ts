export const MESSAGING_TABLES = `
-- What /inbox shows. The table named inbox is another thing: events from the platforms.
CREATE TABLE reading_list (
  id INTEGER PRIMARY KEY AUTOINCREMENT,   -- never reused, so an old button cannot reach a new item
  title TEXT NOT NULL,
  text TEXT NOT NULL,
  from_guest INTEGER NOT NULL,
  unread INTEGER NOT NULL DEFAULT 1,
  created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX reading_list_order ON reading_list (unread, id);
`;
