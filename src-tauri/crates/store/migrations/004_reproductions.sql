-- The last verdict of a replay on each version. It is this machine's own finding, so no copy of a session takes it.
CREATE TABLE reproductions (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    version INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    checked_at INTEGER NOT NULL,
    cell_ids TEXT NOT NULL,
    notes TEXT NOT NULL,
    diff TEXT,
    UNIQUE (session_id, path, version),
    FOREIGN KEY (session_id, path, version) REFERENCES versions (session_id, path, version) ON DELETE CASCADE
) STRICT;
