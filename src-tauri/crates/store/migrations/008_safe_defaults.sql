-- Format 8: what Assay records so that nothing is lost, leaked or silently changed.

-- Permissions.

-- Saved variables.

-- Set while a snapshot that is not its kernel's last stays on offer. Attempts after this revision ran after it.
ALTER TABLE snapshots ADD COLUMN set_aside_since INTEGER;
ALTER TABLE snapshots ADD COLUMN wake_failed INTEGER NOT NULL DEFAULT 0;

-- A quit that did not save a kernel's variables, and why. The row goes when the kernel next starts.
CREATE TABLE unsaved_quits (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    language TEXT NOT NULL,
    notice TEXT NOT NULL,
    PRIMARY KEY (session_id, language)
) STRICT, WITHOUT ROWID;

-- Changes to files, and undo.

-- The file's Unix permissions after the event. A change of permissions is an event, but not a version.
ALTER TABLE file_events ADD COLUMN mode INTEGER;
ALTER TABLE present_files ADD COLUMN mode INTEGER;
-- Whether someone other than its cell or its turn may have made the change. Undo lists it, and leaves it alone.
ALTER TABLE file_events ADD COLUMN is_unsure INTEGER NOT NULL DEFAULT 0;
CREATE INDEX file_deletions ON file_events (session_id) WHERE action = 'deleted';

-- For an abandoned attempt, whether its changes to files were recorded afterwards.
ALTER TABLE attempts ADD COLUMN are_files_recovered INTEGER NOT NULL DEFAULT 0;
UPDATE attempts SET are_files_recovered = 1 WHERE terminal_state = 'abandoned';
CREATE INDEX attempts_to_recover ON attempts (session_id) WHERE terminal_state = 'abandoned' AND NOT are_files_recovered;

-- The files that a kernel had open for writing at the checkpoint, as JSON.
ALTER TABLE checkpoints ADD COLUMN open_files TEXT;

-- What a turn did to folders and links, which have no versions. `old` and `new` are JSON, or null for no entry.
CREATE TABLE entry_changes (
    key INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    turn_id TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    old TEXT,
    new TEXT
) STRICT;
CREATE INDEX entry_changes_of_session ON entry_changes (session_id);
CREATE INDEX entry_changes_of_turn ON entry_changes (turn_id);

-- Lineage and replays.

-- The version that this one continues under a new name. The file's earlier versions stay under the old name.
ALTER TABLE versions ADD COLUMN renamed_from TEXT;
ALTER TABLE versions ADD COLUMN renamed_from_version INTEGER;
CREATE INDEX versions_renamed ON versions (session_id, renamed_from) WHERE renamed_from IS NOT NULL;

-- Folders that a session's cells may name as their workspace: those that it has left, and those of its originals.
CREATE TABLE former_workspaces (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    folder TEXT NOT NULL,
    -- It belonged to a session that this one was forked from.
    is_original INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (session_id, folder)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER workspace_left AFTER UPDATE OF workspace ON sessions WHEN old.workspace IS NOT NULL BEGIN
    INSERT OR IGNORE INTO former_workspaces (session_id, folder) VALUES (old.id, old.workspace);
END;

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
