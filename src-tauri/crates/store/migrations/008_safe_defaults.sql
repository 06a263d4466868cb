-- Format 8: what Assay records so that nothing is lost, leaked or silently changed.

-- Permissions.

-- Saved variables.

-- Changes to files, and undo.

-- Lineage and replays.

-- Cells and their outputs.

-- Sessions.

-- Recognises a secret in old outputs after its file or variable has changed. It is JSON, with a salted hash of the value.
CREATE TABLE secret_fingerprints (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (session_id, fingerprint)
) STRICT, WITHOUT ROWID;

-- What a notebook or report held when the session last imported or exported it. `file` is an absolute path.
CREATE TABLE outside_files (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    file TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    is_export INTEGER NOT NULL,
    PRIMARY KEY (session_id, file)
) STRICT, WITHOUT ROWID;
