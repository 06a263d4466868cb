//! What commands take.

use std::fmt;

use serde::Deserialize;
use ts_rs::TS;

use crate::*;

macro_rules! params {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $ty:ty),* $(,)? })*) => {
        $(
            $(#[$meta])*
            #[derive(Debug, Clone, Deserialize, TS)]
            #[ts(optional_fields = nullable)]
            pub struct $name {
                $($(#[$field_meta])* pub $field: $ty),*
            }
        )*
    };
}

mod exchange;
mod jobs;
mod outside;
mod viewers;
mod workbench;

pub use exchange::*;
pub use jobs::*;
pub use outside::*;
pub use viewers::*;
pub use workbench::*;

params! {
    NoParams {}
    InSession { session_id: String }
    List { limit: Option<u32>, cursor: Option<String>, order: Option<Order> }
    ListInSession { session_id: String, limit: Option<u32>, cursor: Option<String>, order: Option<Order> }

    #[derive(Default)]
    CreateSession {
        name: Option<String>,
        project_id: Option<String>,
        /// An existing folder, used in place.
        workspace: Option<String>,
    }
    RenameSession { session_id: String, name: String }
    SetModel {
        session_id: String,
        /// The name of a saved model, or the id of another model at the same provider.
        model: String,
    }
    SetWorkspace { session_id: String, path: String }
    AddFiles {
        session_id: String,
        paths: Vec<String>,
        /// Copies even a file that is large enough to be linked.
        always_copy: Option<bool>,
    }
    ListFiles {
        session_id: String,
        /// A folder in the workspace; its top by default.
        path: Option<String>,
        limit: Option<u32>,
        cursor: Option<String>,
        order: Option<Order>,
    }

    /// `path` is in the workspace, or, for an export, where to write.
    OnFile { session_id: String, path: String }
    OnVersion {
        session_id: String,
        path: String,
        /// By default, the file as it is.
        version: Option<u32>,
    }
    PasteFile { session_id: String, name: String, base64: String }
    ReadBytes {
        session_id: String,
        path: String,
        version: Option<u32>,
        offset: Option<u64>,
        /// At most 16 MiB, which is the default.
        limit: Option<u32>,
    }
    SaveText {
        session_id: String,
        path: String,
        text: String,
        /// Left out, whatever is there is replaced.
        stamp: Option<String>,
    }
    RenameFile { session_id: String, path: String, to: String }
    WatchFiles { session_id: String, folders: Vec<String> }

    #[derive(Default)]
    PreviewTable {
        session_id: String,
        path: String,
        offset: Option<u64>,
        limit: Option<u32>,
        sheet: Option<String>,
        sort: Option<Sort>,
        filters: Option<Vec<Filter>>,
        /// Keeps the rows that have this text in any column.
        search: Option<String>,
    }
    SummariseTable { session_id: String, path: String, sheet: Option<String> }
    SetReading { session_id: String, path: String, reading: Reading }

    ListArtifacts {
        session_id: String,
        /// Only the versions of this file.
        path: Option<String>,
        limit: Option<u32>,
        cursor: Option<String>,
        order: Option<Order>,
    }
    RestoreArtifact { session_id: String, path: String, version: u32 }
    RestoreDeleted { session_id: String, cell_id: Option<String>, turn_id: Option<String> }
    RevertUnattributed { session_id: String, turn_id: String }
    CompareVersions { session_id: String, path: String, old: u32, new: u32 }

    ImportFile { path: String, project_id: Option<String> }
    ExportNotebook {
        session_id: String,
        path: String,
        /// Whether to keep replaced cells and the agent's failed tries.
        everything: Option<bool>,
        /// Whether to replace a file that has changed since the session last imported or exported it.
        overwrite: Option<bool>,
    }
    ExportFigure {
        session_id: String,
        figure: FigureRef,
        /// Where to write.
        path: String,
        format: FigureFormat,
        /// In millimetres. With only one of the two, the shape is kept.
        width_mm: Option<f64>,
        height_mm: Option<f64>,
        dpi: Option<u32>,
    }
    CommentOnFigure { session_id: String, figure: FigureRef, region: Region, text: String, plan: Option<bool> }

    ForkSession {
        session_id: String,
        /// Forks as things were before this turn; by default, as they are.
        turn_id: Option<String>,
        name: Option<String>,
    }
    ExportSlice {
        session_id: String,
        path: String,
        version: Option<u32>,
        /// A folder that is new or empty.
        to: String,
    }

    RunMessage {
        session_id: String,
        text: String,
        plan: Option<bool>,
        /// The most model steps; 64 by default.
        max_turns: Option<u32>,
    }

    Steer { session_id: String, text: String }
    OnPlan { session_id: String, plan_id: String }
    ListExchanges {
        session_id: String,
        /// A child; by default the root agent.
        agent_id: Option<String>,
        /// Whether `limit` counts messages, so that a long turn comes in pieces. Each begins with the turn's question.
        split_turns: Option<bool>,
        limit: Option<u32>,
        cursor: Option<String>,
        order: Option<Order>,
    }
    StopChild { session_id: String, agent_id: String }
    GetSent { session_id: String, span_id: String }

    InProject { project_id: String }
    ListInProject { project_id: String, limit: Option<u32>, cursor: Option<String>, order: Option<Order> }
    SaveProject {
        /// Left out, a new project is made.
        project_id: Option<String>,
        name: Option<String>,
        instructions: Option<String>,
        private: Option<bool>,
        /// Names of saved models. Each is approved as it is now.
        approved_models: Option<Vec<String>>,
    }
    SetProject { session_id: String, project_id: String }
    SaveMemory { project_id: String, memory_id: Option<String>, text: String }
    DeleteMemory { memory_id: String }
    SetSkill { session_id: String, name: String, enabled: bool, scope: Option<SkillScope> }

    /// Either `command` or `url`.
    McpDraft {
        name: String,
        command: Option<String>,
        args: Option<Vec<String>>,
        /// As with a model's headers, what is left out stays as it was saved.
        env: Option<Vec<HeaderDraft>>,
        url: Option<String>,
        headers: Option<Vec<HeaderDraft>>,
        disabled: Option<bool>,
    }
    OnMcpServer { name: String }

    RunRepl {
        session_id: String,
        code: String,
        language: Option<Language>,
        /// Skip it if a cell ahead of it in the queue fails, as `run_cells` does.
        skip_after_error: Option<bool>,
    }
    RestoreCell { session_id: String, cell_id: String, before: Option<String> }
    Interrupt { session_id: String, cell_id: Option<String> }
    GetCell { session_id: String, cell_id: String }
    InsertCell {
        session_id: String,
        code: String,
        kind: Option<CellKind>,
        language: Option<Language>,
        /// The entry that it goes before; by default it goes last.
        before: Option<String>,
    }
    EditCell {
        session_id: String,
        entry_id: String,
        code: Option<String>,
        kind: Option<CellKind>,
        language: Option<Language>,
    }
    MoveCell {
        session_id: String,
        entry_id: String,
        /// The entry that it goes before; by default it goes last.
        before: Option<String>,
    }
    DeleteCell { session_id: String, entry_id: String }
    RunCells {
        session_id: String,
        /// By default, the whole notebook.
        entry_ids: Option<Vec<String>>,
        /// Whether to start from fresh kernels.
        restart: Option<bool>,
    }

    OnKernel { session_id: String, language: Option<Language> }
    RecoverKernel { session_id: String, language: Option<Language>, snapshot_id: Option<String> }
    DiscardSnapshot { session_id: String, language: Option<Language>, snapshot_id: String }
    SetEnv { session_id: String, name: String }
    ListEnvs { session_id: Option<String>, limit: Option<u32>, cursor: Option<String>, order: Option<Order> }
    CreateEnv { language: Option<Language> }
    InstallPackages {
        session_id: String,
        packages: Vec<String>,
        language: Option<Language>,
        /// Raises an `install` card first if a package that is installed would get another version.
        ask_before_replacing: Option<bool>,
    }

    AtCursor { session_id: String, language: Option<Language>, code: String, cursor: u32 }
    ListVariables {
        session_id: String,
        language: Option<Language>,
        limit: Option<u32>,
        cursor: Option<String>,
        order: Option<Order>,
    }
    PreviewVariable { session_id: String, language: Option<Language>, name: String, offset: Option<u64>, limit: Option<u32> }

    AnswerPermission { request_id: String, allow: bool, remember: Option<Remember> }
    AnswerInput {
        session_id: String,
        text: String,
        /// By default, the session's oldest.
        request_id: Option<String>,
    }
    AddGrant {
        kind: PermissionKind,
        target: String,
        /// `always` by default. The others need `session_id`.
        reach: Option<Reach>,
        session_id: Option<String>,
    }
    RevokeGrant { grant_id: String }

    #[derive(Default)]
    UpdateSettings {
        theme: Option<Theme>,
        locale: Option<Locale>,
        offline: Option<bool>,
        default_model: Option<String>,
        token_budget: Option<u64>,
        sleep_after_s: Option<u64>,
        sleep_limit_bytes: Option<u64>,
        local_servers: Option<Vec<String>>,
        /// An empty text lets Assay find one again.
        python: Option<String>,
        rscript: Option<String>,
    }
    /// A model as typed into the settings screen.
    ModelDraft {
        /// The saved model that this changes. Without it, a new one is saved, named after `model`.
        name: Option<String>,
        provider: Provider,
        base_url: Option<String>,
        model: String,
        /// In tokens. Left out, the saved one stays; 0 removes it.
        context_length: Option<u64>,
        /// Left out, the saved key stays. An empty text removes it.
        api_key: Option<Secret>,
        /// Left out, the saved headers stay.
        headers: Option<Vec<HeaderDraft>>,
    }
    HeaderDraft {
        name: String,
        /// Left out, the saved value stays.
        value: Option<Secret>,
    }
    DeleteModel { name: String }
}

macro_rules! paged {
    ($($name:ident),*) => {
        $(impl $name {
            pub fn page(&self) -> Result<PageRequest> {
                PageRequest::new(self.limit, self.cursor.as_deref(), self.order)
            }
        })*
    };
}

paged!(List, ListArtifacts, ListInSession, ListFiles, ListEnvs, ListVariables, ListExchanges, ListInProject);

/// A key or a header's value. It cannot be printed or serialised by accident.
#[derive(Clone, PartialEq, Eq, Deserialize, TS)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
