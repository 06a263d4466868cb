-- Saved variables. A package never carries them: loading one runs code.
CREATE TABLE snapshots (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    language TEXT NOT NULL,
    -- Of the last attempt that made these variables.
    revision INTEGER,
    -- The first generation that had them.
    lineage TEXT NOT NULL,
    -- The language's version and the interpreter, in words.
    runtime TEXT NOT NULL,
    unsaved TEXT NOT NULL,
    size INTEGER NOT NULL,
    saved_at INTEGER NOT NULL,
    -- How many checkpoints need it.
    holds INTEGER NOT NULL DEFAULT 0,
    -- The names of its files, in order.
    chunks TEXT NOT NULL
) STRICT;
CREATE INDEX snapshots_of_session ON snapshots (session_id);

-- Each kernel's last snapshot.
CREATE TABLE last_snapshots (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    language TEXT NOT NULL,
    snapshot_id TEXT NOT NULL UNIQUE REFERENCES snapshots ON DELETE CASCADE,
    -- False once the kernel may have moved on from it.
    is_asleep INTEGER NOT NULL,
    -- Attempts after this revision ran after it.
    since INTEGER NOT NULL,
    notice TEXT,
    -- What the model has yet to hear.
    news TEXT,
    PRIMARY KEY (session_id, language)
) STRICT, WITHOUT ROWID;
