export const CALENDAR_TABLES = `
CREATE TABLE calendar_events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  uid TEXT NOT NULL UNIQUE,
  ics TEXT NOT NULL,                -- a VCALENDAR: the event, its changed occurrences and its zones
  address TEXT NOT NULL,            -- the chat that its reminders go to
  first_at INTEGER NOT NULL,        -- no occurrence lies outside these two, in any zone
  last_at INTEGER NOT NULL,
  reminded_to INTEGER NOT NULL,     -- reminders up to this time have been dealt with
  remind_at INTEGER,                -- the next one
  zone TEXT NOT NULL                -- the gateway's zone when that was worked out
) STRICT;
CREATE INDEX calendar_spans ON calendar_events (last_at, first_at);
CREATE INDEX calendar_due ON calendar_events (remind_at, zone) WHERE remind_at IS NOT NULL;
`;
