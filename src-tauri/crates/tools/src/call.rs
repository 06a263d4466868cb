//! A call whose tool has been found, so that its effects are known before it runs.

use assay_protocol::Result;
use assay_workspace::Workspace;
use async_trait::async_trait;
use serde_json::Value;

use crate::{
    Answer, Arguments, Context, Listing,
    effects::{Effects, PathArgument},
    mcp,
    tool::{Tool, on_own_task},
};

/// [`Tool`] without its associated items, so that different tools fit in one list.
#[async_trait]
trait AnyTool: Send + Sync {
    async fn run(&self, schema: &Value, arguments: Arguments, context: &Context) -> Result<Answer>;
    fn redo(&self, schema: &Value, arguments: Arguments, workspace: &Workspace) -> Result<()>;
}

#[async_trait]
impl<T: Tool> AnyTool for T {
    async fn run(&self, schema: &Value, arguments: Arguments, context: &Context) -> Result<Answer> {
        Tool::run(self, arguments.bind(T::NAME, schema)?, context).await
    }

    fn redo(&self, schema: &Value, arguments: Arguments, workspace: &Workspace) -> Result<()> {
        Tool::redo(self, arguments.bind(T::NAME, schema)?, workspace)
    }
}

pub(crate) struct BuiltInTool {
    pub listing: Listing,
    pub is_listed: bool,
    pub effects: Effects,
    tool: Box<dyn AnyTool>,
}

impl BuiltInTool {
    pub fn new<T: Tool>(tool: T) -> Self {
        let listing = Listing::new::<T::Args>(T::NAME, T::DESCRIPTION);
        Self { listing, is_listed: T::LISTED, effects: T::EFFECTS, tool: Box::new(tool) }
    }
}

enum Target<'a> {
    BuiltIn(&'a BuiltInTool),
    /// With the tool's full name.
    Mcp(String),
}

pub struct Call<'a> {
    target: Target<'a>,
    /// A built-in tool's are all named.
    arguments: Arguments,
}

impl<'a> Call<'a> {
    pub(crate) fn built_in(tool: &'a BuiltInTool, arguments: Arguments) -> Result<Self> {
        let named = arguments.by_name(&tool.listing.name, &tool.listing.parameters)?;
        Ok(Self { target: Target::BuiltIn(tool), arguments: Arguments { positional: Vec::new(), named } })
    }

    pub(crate) fn mcp(name: &str, arguments: Arguments) -> Self {
        Self { target: Target::Mcp(name.to_owned()), arguments }
    }

    /// The name of a built-in tool. `None` for an MCP tool, whose name is the user's own text.
    pub fn built_in_name(&self) -> Option<&'a str> {
        match self.target {
            Target::BuiltIn(tool) => Some(&tool.listing.name),
            Target::Mcp(_) => None,
        }
    }

    pub fn effects(&self) -> Effects {
        match self.target {
            Target::BuiltIn(tool) => tool.effects,
            Target::Mcp(_) => mcp::EFFECTS,
        }
    }

    /// `None` if the argument was left out, or is not text.
    pub fn path(&self, argument: &PathArgument) -> Option<&str> {
        self.arguments.named.get(argument.name)?.as_str()
    }

    pub fn set_path(&mut self, argument: &PathArgument, path: String) {
        self.arguments.named.insert(argument.name.to_owned(), path.into());
    }

    /// Every text among the arguments, at any depth. For a tool whose files are unpredictable, any may be a path.
    pub fn texts(&self) -> Vec<String> {
        self.arguments.positional.iter().chain(self.arguments.named.values()).flat_map(texts_in).collect()
    }

    /// Runs the tool. The caller has checked its effects.
    pub async fn run(self, context: &Context) -> Result<Answer> {
        let Self { target, arguments } = self;
        match target {
            Target::BuiltIn(found) => found.tool.run(&found.listing.parameters, arguments, context).await,
            Target::Mcp(name) => {
                let context = context.clone();
                on_own_task(async move { mcp::call(&name, arguments, &context).await }).await
            }
        }
    }

    /// Changes the declared paths again, in a replay's folder. It does nothing else that the tool does.
    pub fn redo(self, workspace: &Workspace) -> Result<()> {
        match self.target {
            Target::BuiltIn(found) if found.effects.path_arguments().iter().any(|path| path.access.is_change()) => {
                found.tool.redo(&found.listing.parameters, self.arguments, workspace)
            }
            _ => Ok(()),
        }
    }
}

/// A text that holds a JSON object is searched too.
fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ Value::Object(_)) => texts_in(&inner),
            _ => vec![text.clone()],
        },
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}
