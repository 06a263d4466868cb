//! All that a turn needs from the application.

use assay_llm::{Item, Reply, Request, ToolSpec};
use assay_protocol::{Cell, Completion, Language, Message, Result, ToolCall};

#[derive(Debug, Clone)]
pub struct CallResult {
    pub text: String,
    pub is_error: bool,
    /// The completion and the answer, from a tool that ends the turn.
    pub completes: Option<(Completion, String)>,
}

impl CallResult {
    pub fn error(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_error: true, completes: None }
    }
}

#[derive(Debug, Clone)]
pub struct CellResult {
    pub cell: Cell,
    /// What it gave to `host.submit_output`, as a completion and an answer.
    pub submitted: Option<(Completion, String)>,
}

/// An `Err` from the ledger's methods ends the turn: nothing is acted on that could not be stored.
pub trait World: Sync {
    /// The stored conversation, notes included.
    fn context(&self) -> Result<Vec<Item>>;
    fn store_reply(&self, reply: &Reply) -> Result<Message>;
    fn store_result(&self, call: &ToolCall, result: &CallResult) -> Result<()>;
    fn store_answer(&self, text: &str) -> Result<()>;
    fn store_note(&self, text: &str) -> Result<()>;
    /// Stores a note on what has changed in the workspace and the kernels, if anything has.
    fn brief(&self) -> impl Future<Output = Result<()>> + Send;

    /// Empty once the model has refused tools.
    fn tools(&self) -> Vec<ToolSpec>;
    fn forgo_tools(&self);
    fn complete(&self, request: &Request) -> impl Future<Output = Result<Reply, assay_llm::Error>> + Send;

    fn call(&self, call: &ToolCall) -> impl Future<Output = CallResult> + Send;
    /// On a cancel it interrupts the cell, and returns what there is of it.
    fn run_cell(
        &self,
        message: &Message,
        language: Language,
        code: String,
    ) -> impl Future<Output = Result<CellResult>> + Send;
}
