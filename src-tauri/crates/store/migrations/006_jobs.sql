-- What is known of each job. The lists and `resources` are JSON. `log` is the end of the log, from byte `log_start`.
CREATE TABLE jobs (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    turn_id TEXT,
    compute TEXT NOT NULL,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    exit_code INTEGER,
    cause TEXT,
    detail TEXT,
    scheduler_id TEXT,
    folder TEXT,
    is_told INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    finished_at INTEGER,
    resources TEXT NOT NULL,
    inputs TEXT NOT NULL,
    outputs TEXT NOT NULL,
    returned TEXT NOT NULL DEFAULT '[]',
    stayed TEXT NOT NULL DEFAULT '[]',
    script TEXT NOT NULL,
    log_start INTEGER NOT NULL DEFAULT 0,
    log TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX jobs_of_session ON jobs (session_id);
CREATE INDEX jobs_untold ON jobs (session_id) WHERE is_told = 0 AND finished_at IS NOT NULL;

-- The jobs that have not ended. Only a row here lets Assay act on a job, and a copy of a session has none.
-- `place` is the place as the user approved it, and `progress` is how far the job has been followed. Both are JSON.
CREATE TABLE followed_jobs (
    job_id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    place TEXT NOT NULL,
    is_cancelled INTEGER NOT NULL DEFAULT 0,
    unreachable TEXT,
    progress TEXT NOT NULL
) STRICT;

-- The folders that ended jobs have left at their places. A row outlives its job, until the folder is removed.
-- `ssh` is null for this machine. A folder that `is_kept` holds outputs that stayed, and is never removed.
CREATE TABLE job_folders (
    job_id TEXT PRIMARY KEY,
    ssh TEXT,
    path TEXT NOT NULL,
    is_kept INTEGER NOT NULL
) STRICT;
