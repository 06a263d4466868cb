-- Format 9: sessions that are tied to notebook files, and what such files say of their cells.

-- The absolute path of the file that the session is tied to. No copy of a session takes it.
ALTER TABLE sessions ADD COLUMN notebook_path TEXT;
CREATE INDEX sessions_by_notebook ON sessions (notebook_path) WHERE notebook_path IS NOT NULL;
-- The notebook's own language, and its metadata as JSON.
ALTER TABLE sessions ADD COLUMN language TEXT;
ALTER TABLE sessions ADD COLUMN notebook_metadata TEXT;

-- The folder of the workspace in which new kernels start, and in which each one did. Null is its top.
ALTER TABLE sessions ADD COLUMN working_folder TEXT;
ALTER TABLE generations ADD COLUMN working_folder TEXT;

-- It was run beside the notebook: in the console, or by the agent of a tied session.
ALTER TABLE cells ADD COLUMN is_aside INTEGER NOT NULL DEFAULT 0;
CREATE INDEX cells_aside ON cells (session_id, origin) WHERE is_aside;
-- The number of its run in a notebook file.
ALTER TABLE cells ADD COLUMN execution_count INTEGER;
CREATE INDEX attempts_in_new_kernels ON attempts (session_id, state_revision) WHERE follows IS NULL;

-- `tags` is a JSON list. `extras` is JSON too: all else that a file says of the cell, such as its attachments.
ALTER TABLE entries ADD COLUMN tags TEXT;
-- The cell whose outputs the user has cleared. They stay in the history.
ALTER TABLE entries ADD COLUMN cleared_cell_id TEXT;
ALTER TABLE entries ADD COLUMN extras TEXT;

-- What an entry had when it was deleted, so that it can come back whole.
CREATE TABLE deleted_entries (
    cell_id TEXT PRIMARY KEY REFERENCES cells (id) ON DELETE CASCADE,
    entry_id TEXT NOT NULL,
    tags TEXT,
    cleared_cell_id TEXT,
    extras TEXT
) STRICT;

-- How a tied session stands to its file. Both columns are JSON.
CREATE TABLE notebook_files (
    session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    -- The cells that were changed both here and on disk.
    conflicts TEXT NOT NULL DEFAULT '[]',
    -- The file as it was last read or written, and the entry of each of its cells.
    base TEXT NOT NULL
) STRICT;

-- The names of the saved variables, as JSON, for completion while the kernel sleeps.
ALTER TABLE snapshots ADD COLUMN names TEXT NOT NULL DEFAULT '[]';
