-- Format 8: what Assay records so that nothing is lost, leaked or silently changed.

-- Permissions.

-- Saved variables.

-- Changes to files, and undo.

-- Lineage and replays.

-- Cells and their outputs.

-- Sessions.
