-- The identifiers in the answer, and what each leads to, as JSON.
ALTER TABLE turns ADD COLUMN citations TEXT;

-- The download or the job that a version came from, as JSON.
ALTER TABLE versions ADD COLUMN provenance TEXT;

-- A job reads the versions that were staged for it.
ALTER TABLE file_events ADD COLUMN job_id TEXT;
CREATE INDEX file_events_of_job ON file_events (job_id) WHERE job_id IS NOT NULL;

-- What a database or the web replied to one call. Both `arguments` and `reply` are JSON; the first has its keys sorted.
CREATE TABLE retrievals (
    key INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    reply TEXT NOT NULL
) STRICT;
CREATE INDEX retrievals_of_call ON retrievals (session_id, tool, arguments);

-- Each record or page once, in the order in which they were first retrieved. `source` is the latest, as JSON.
CREATE TABLE sources (
    key INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    database TEXT NOT NULL,
    record_id TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    source TEXT NOT NULL,
    UNIQUE (session_id, database, record_id)
) STRICT;
CREATE INDEX sources_of_session ON sources (session_id);
