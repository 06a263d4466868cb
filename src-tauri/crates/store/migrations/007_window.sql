-- What the window keeps between runs, such as unsent text.
CREATE TABLE window_state (
    name TEXT PRIMARY KEY,
    -- The session that the name mentions, with which it goes.
    session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
    value TEXT NOT NULL
) STRICT;
CREATE INDEX window_state_by_session ON window_state (session_id);
