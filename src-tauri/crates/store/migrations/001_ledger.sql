-- The ledger. `key` orders rows and serves as a cursor; `id` is what the API shows. Times are Unix milliseconds.
-- Every column that refers to another table leads an index, or deleting a session would scan for each of its rows.

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT,
    instructions TEXT NOT NULL DEFAULT '',
    private INTEGER NOT NULL DEFAULT 0,
    approved_models TEXT NOT NULL DEFAULT '[]',
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX projects_private ON projects (id) WHERE private;

CREATE TABLE sessions (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project_id TEXT NOT NULL REFERENCES projects,
    name TEXT,
    opening TEXT,
    -- The user's own folder. Null means the session's folder, found by its id, so that the data folder can move.
    workspace TEXT,
    -- The session that it was forked from, which may be gone.
    forked_from TEXT,
    model TEXT,
    env_python TEXT,
    env_r TEXT,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_of_project ON sessions (project_id);

-- The root agent has its session's id.
CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    parent_id TEXT REFERENCES agents,
    -- The root's turn that a child serves.
    root_turn_id TEXT,
    -- What the notes so far have told it of files and cells, as JSON.
    told TEXT,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX agents_of_session ON agents (session_id);
CREATE INDEX agents_of_parent ON agents (parent_id) WHERE parent_id IS NOT NULL;

CREATE TABLE turns (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
    plan INTEGER NOT NULL,
    -- The steps that a plan turn proposed, and what became of them, as JSON.
    proposal TEXT,
    claims TEXT,
    undo TEXT,
    model TEXT,
    status TEXT NOT NULL,
    answer TEXT,
    completion TEXT,
    error TEXT,
    started_at INTEGER NOT NULL,
    finished_at INTEGER
) STRICT;
CREATE INDEX turns_of_agent ON turns (agent_id);
CREATE INDEX turns_running ON turns (agent_id) WHERE finished_at IS NULL;

CREATE TABLE messages (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
    turn_id TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    -- user, assistant or tool; or, for the model alone, note or summary.
    role TEXT NOT NULL,
    call_id TEXT REFERENCES tool_calls (id) ON DELETE CASCADE,
    content TEXT NOT NULL,
    is_error INTEGER NOT NULL,
    -- The provider's reasoning and signatures, verbatim.
    native TEXT,
    tokens TEXT,
    -- A summary stands in for the messages up to this key.
    covers INTEGER,
    images_sha256 TEXT REFERENCES blobs,
    images TEXT,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX messages_of_agent ON messages (agent_id);
CREATE INDEX summaries ON messages (agent_id) WHERE covers IS NOT NULL;
CREATE INDEX messages_of_blob ON messages (images_sha256) WHERE images_sha256 IS NOT NULL;
CREATE INDEX messages_of_turn ON messages (turn_id);
CREATE UNIQUE INDEX result_of_call ON messages (call_id) WHERE call_id IS NOT NULL;

CREATE TABLE tool_calls (
    id TEXT PRIMARY KEY,
    message_id TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    wire_id TEXT NOT NULL,
    name TEXT NOT NULL,
    raw_arguments TEXT NOT NULL,
    provider_meta TEXT,
    UNIQUE (message_id, ordinal)
) STRICT;

-- The content is in the file blobs/HH/HASH.
CREATE TABLE blobs (
    sha256 TEXT PRIMARY KEY,
    size INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- A cell's code never changes, and its outcome is filled in once.
CREATE TABLE cells (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    -- A child's cell names the child; null is the root agent.
    child_id TEXT REFERENCES agents,
    turn_id TEXT REFERENCES turns (id),
    message_id TEXT REFERENCES messages (id),
    replaces TEXT REFERENCES cells (id),
    kind TEXT NOT NULL,
    language TEXT NOT NULL,
    origin TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    state_revision INTEGER,
    generation_id TEXT,
    status TEXT,
    error TEXT,
    usage TEXT,
    missing_package TEXT,
    has_full_output INTEGER NOT NULL DEFAULT 0,
    outputs_sha256 TEXT REFERENCES blobs,
    code TEXT NOT NULL,
    outputs TEXT
) STRICT;
CREATE INDEX cells_of_session ON cells (session_id);
CREATE UNIQUE INDEX cells_by_revision ON cells (session_id, state_revision) WHERE state_revision IS NOT NULL;
CREATE INDEX cells_of_child ON cells (child_id) WHERE child_id IS NOT NULL;
CREATE INDEX cells_of_turn ON cells (turn_id) WHERE turn_id IS NOT NULL;
CREATE INDEX cells_of_message ON cells (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX cells_replacing ON cells (replaces) WHERE replaces IS NOT NULL;
CREATE INDEX cells_of_blob ON cells (outputs_sha256) WHERE outputs_sha256 IS NOT NULL;

-- One kernel process.
CREATE TABLE generations (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    language TEXT NOT NULL,
    environment TEXT,
    sandbox TEXT,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (session_id, id)
) STRICT;

CREATE TABLE attempts (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    state_revision INTEGER NOT NULL,
    cell_id TEXT NOT NULL UNIQUE REFERENCES cells (id) ON DELETE CASCADE,
    generation_id TEXT NOT NULL,
    -- The revision whose variables it started from.
    follows INTEGER,
    terminal_state TEXT,
    started_at INTEGER NOT NULL,
    finished_at INTEGER,
    PRIMARY KEY (session_id, state_revision),
    FOREIGN KEY (session_id, generation_id) REFERENCES generations
) STRICT, WITHOUT ROWID;
CREATE INDEX attempts_running ON attempts (session_id) WHERE terminal_state IS NULL;

CREATE TABLE host_calls (
    key INTEGER PRIMARY KEY,
    cell_id TEXT NOT NULL REFERENCES cells (id) ON DELETE CASCADE,
    tool TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    finished_at INTEGER,
    error TEXT,
    result_sha256 TEXT REFERENCES blobs,
    arguments TEXT NOT NULL,
    result TEXT
) STRICT;
CREATE INDEX host_calls_of_cell ON host_calls (cell_id);
CREATE INDEX host_calls_of_blob ON host_calls (result_sha256) WHERE result_sha256 IS NOT NULL;

-- The notebook: the one table that is rearranged, not appended to.
CREATE TABLE entries (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    cell_id TEXT NOT NULL UNIQUE REFERENCES cells (id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX entries_in_order ON entries (session_id, position);

-- What the user has allowed. With neither owner, it holds everywhere.
CREATE TABLE grants (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
    project_id TEXT REFERENCES projects ON DELETE CASCADE,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX grants_of_session ON grants (session_id);
CREATE INDEX grants_of_project ON grants (project_id);

CREATE TABLE memories (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    -- The agent that wrote it, and has it in its own history.
    agent_id TEXT REFERENCES agents ON DELETE SET NULL,
    created_at INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX memories_of_project ON memories (project_id);
CREATE INDEX memories_of_agent ON memories (agent_id);

-- A choice belongs to a session or to a project. A skill with no choice is on.
CREATE TABLE skill_choices (
    session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
    project_id TEXT REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    UNIQUE (session_id, name),
    UNIQUE (project_id, name)
) STRICT;

-- One request to a model. Its body is the first `head` and the last `tail` bytes of the body of call `base`, around its
-- own text: a request repeats the one before, so whole bodies would grow with the square of a conversation.
CREATE TABLE model_calls (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
    turn_id TEXT,
    root_turn_id TEXT,
    purpose TEXT NOT NULL,
    model TEXT NOT NULL,
    url TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    finished_at INTEGER,
    tokens TEXT,
    error TEXT,
    base TEXT,
    head INTEGER NOT NULL,
    tail INTEGER NOT NULL,
    body_sha256 TEXT REFERENCES blobs,
    body TEXT
) STRICT;
CREATE INDEX model_calls_of_agent ON model_calls (agent_id);
CREATE INDEX model_calls_of_turn ON model_calls (turn_id);
CREATE INDEX model_calls_of_root_turn ON model_calls (root_turn_id);
CREATE INDEX model_calls_of_blob ON model_calls (body_sha256) WHERE body_sha256 IS NOT NULL;

-- Files too large to copy, which the user added as links. Only these links may lead out of a workspace.
CREATE TABLE links (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (session_id, path)
) STRICT;

-- The user's corrections to how a table is read, as JSON.
CREATE TABLE readings (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    reading TEXT NOT NULL,
    PRIMARY KEY (session_id, path)
) STRICT;

-- One content that a file of the workspace has had. Paths are relative, with `/` between their parts.
CREATE TABLE versions (
    key INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    version INTEGER NOT NULL,
    -- The SHA-256 of the content; null if the file was too large to read.
    hash TEXT,
    -- The same, while there is a copy.
    copy_sha256 TEXT REFERENCES blobs,
    size INTEGER NOT NULL,
    -- Its Unix permissions.
    mode INTEGER,
    source TEXT NOT NULL,
    cell_id TEXT REFERENCES cells (id) ON DELETE CASCADE,
    turn_id TEXT REFERENCES turns (id) ON DELETE CASCADE,
    call_id TEXT,
    created_at INTEGER NOT NULL,
    UNIQUE (session_id, path, version)
) STRICT;
CREATE INDEX versions_of_session ON versions (session_id);
CREATE INDEX versions_of_cell ON versions (cell_id) WHERE cell_id IS NOT NULL;
CREATE INDEX versions_of_turn ON versions (turn_id) WHERE turn_id IS NOT NULL;
CREATE INDEX versions_of_blob ON versions (copy_sha256) WHERE copy_sha256 IS NOT NULL;

-- What happened to files, in order. A file's state at any moment is its last `wrote` or `deleted` before that moment,
-- and the inputs of a version are what its cell `read`.
CREATE TABLE file_events (
    key INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    version INTEGER NOT NULL,
    -- read, wrote or deleted. Writing the same bytes again is an event, but not a version.
    action TEXT NOT NULL,
    source TEXT NOT NULL,
    cell_id TEXT REFERENCES cells (id) ON DELETE CASCADE,
    turn_id TEXT REFERENCES turns (id) ON DELETE CASCADE,
    call_id TEXT,
    created_at INTEGER NOT NULL,
    FOREIGN KEY (session_id, path, version) REFERENCES versions (session_id, path, version) ON DELETE CASCADE
) STRICT;
CREATE INDEX file_events_of_version ON file_events (session_id, path, version);
CREATE INDEX file_events_of_cell ON file_events (cell_id, action) WHERE cell_id IS NOT NULL;
CREATE INDEX file_events_of_turn ON file_events (turn_id) WHERE turn_id IS NOT NULL;

-- The files that were there when Assay last looked. `stamp` saves reading one again; if it is empty, the file is read.
CREATE TABLE present_files (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    version INTEGER NOT NULL,
    stamp TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (session_id, path),
    FOREIGN KEY (session_id, path, version) REFERENCES versions (session_id, path, version) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- Files and folders with no copy, which the user lets cells change. Like a grant, this never leaves the machine.
CREATE TABLE unprotected (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    PRIMARY KEY (session_id, path)
) STRICT, WITHOUT ROWID;
