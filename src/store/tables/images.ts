export const IMAGE_TABLES = `
-- Only a session's latest turn is kept.
CREATE TABLE image_checks (
  turn_id INTEGER NOT NULL,
  path TEXT NOT NULL,
  session_id INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  PRIMARY KEY (turn_id, path)
) STRICT;
`;
