-- What undo goes back to.

-- A root turn was about to change something. Its files are the record of versions at `created_at`.
CREATE TABLE checkpoints (
    key INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    turn_id TEXT NOT NULL UNIQUE REFERENCES turns (id) ON DELETE CASCADE,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX checkpoints_of_session ON checkpoints (session_id);

-- Each row holds its snapshot. With neither a snapshot nor a reason for missing one, there was no kernel.
CREATE TABLE kept_variables (
    turn_id TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    language TEXT NOT NULL,
    -- Before the `turn`, its last `undo` or its last `redo`.
    moment TEXT NOT NULL,
    snapshot_id TEXT,
    missed TEXT,
    PRIMARY KEY (turn_id, language, moment)
) STRICT, WITHOUT ROWID;

-- An undo or a redo, stored before it acts.
CREATE TABLE undos (
    key INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    turn_id TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    is_redo INTEGER NOT NULL,
    -- The session's last revision at the time.
    revision INTEGER NOT NULL,
    -- The files that it moved between versions, as JSON. Null until it has finished.
    moves TEXT,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX undos_of_session ON undos (session_id);
CREATE INDEX undos_of_turn ON undos (turn_id);
