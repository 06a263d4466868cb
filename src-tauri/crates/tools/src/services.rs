//! What tools need from the application. It is bound to the agent that calls.

use std::sync::Arc;

use assay_connectors::Mcp;
use assay_protocol::{Env, Language, PermissionKind, Result};
use assay_secrets::Mask;
use assay_workspace::tables::Preview;
use async_trait::async_trait;

use crate::{jobs::Jobs, outside::Outside, skills::Skill};

#[async_trait]
pub trait Services: Outside + Jobs {
    /// By a grant, or by asking the user. A private project refuses hosts and MCP without asking.
    async fn permit(&self, kind: PermissionKind, target: &str, detail: Option<String>) -> Result<()>;
    /// Refused in a private project.
    fn mcp(&self) -> Result<Arc<Mcp>>;

    /// Asks the user first, and returns a short report.
    async fn install(&self, language: Language, packages: Vec<String>) -> Result<String>;
    /// Each with whether the session uses it.
    async fn environments(&self) -> Result<Vec<(Env, bool)>>;
    /// The next cell of that language gets a new kernel, in this environment.
    async fn use_environment(&self, name: &str) -> Result<Env>;

    /// One call to the session's model, with no tools and no history.
    async fn ask_model(&self, prompt: String) -> Result<String>;
    /// Each child's answer or failure, in the order of the tasks. Dropping the future stops them.
    async fn delegate(&self, tasks: Vec<String>) -> Result<Vec<Result<String, String>>>;

    /// The first rows, read with the user's corrections.
    async fn preview_table(&self, path: String, sheet: Option<String>, rows: u32) -> Result<Preview>;

    /// What stands between the session's secrets and a model.
    async fn mask(&self) -> Result<Arc<Mask>>;

    fn remember(&self, text: &str) -> Result<()>;
    /// Those that are switched on.
    async fn skills(&self) -> Result<Vec<Skill>>;
    /// Of the approved plan, counted from 1.
    fn tick_step(&self, step: usize) -> Result<()>;
}
