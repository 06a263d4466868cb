//! The one door for effects: finds the tool, checks the arguments and runs it.

use assay_protocol::{Error, Result};
use async_trait::async_trait;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;

use crate::{
    Answer, Arguments, Context, mcp,
    tool::{Tool, on_own_task},
    tools,
};

/// A tool as a request lists it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Listing {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[async_trait]
trait AnyTool: Send + Sync {
    async fn call(&self, schema: &Value, arguments: Arguments, context: &Context) -> Result<Answer>;
}

#[async_trait]
impl<T: Tool> AnyTool for T {
    async fn call(&self, schema: &Value, arguments: Arguments, context: &Context) -> Result<Answer> {
        self.run(arguments.bind(T::NAME, schema)?, context).await
    }
}

struct Registered {
    listing: Listing,
    listed: bool,
    tool: Box<dyn AnyTool>,
}

pub struct Dispatcher {
    tools: Vec<Registered>,
}

impl Default for Dispatcher {
    fn default() -> Self {
        tools::all()
    }
}

impl Dispatcher {
    pub(crate) fn empty() -> Self {
        Self { tools: Vec::new() }
    }

    pub(crate) fn add<T: Tool>(&mut self, tool: T) {
        let listing = Listing { name: T::NAME.into(), description: T::DESCRIPTION.into(), parameters: schema::<T>() };
        self.tools.push(Registered { listing, listed: T::LISTED, tool: Box::new(tool) });
    }

    /// The same on every call, so that providers can cache it.
    pub fn listed(&self) -> impl Iterator<Item = &Listing> {
        self.tools.iter().filter(|tool| tool.listed).map(|tool| &tool.listing)
    }

    pub(crate) fn unlisted(&self) -> impl Iterator<Item = &Listing> {
        self.tools.iter().filter(|tool| !tool.listed).map(|tool| &tool.listing)
    }

    pub async fn call(&self, name: &str, arguments: Arguments, context: &Context) -> Result<Answer> {
        if name.starts_with("mcp__") {
            let (name, context) = (name.to_owned(), context.clone());
            return on_own_task(async move { mcp::call(&name, arguments, &context).await }).await;
        }
        let found = self.tools.iter().find(|tool| tool.listing.name == name).ok_or_else(|| {
            let names = self.tools.iter().map(|tool| &*tool.listing.name).collect::<Vec<_>>().join(", ");
            Error::not_found(format!(
                "There is no tool called {name:?}. The tools are: {names}. Code runs in a ```python fence, not in a tool."
            ))
        })?;
        found.tool.call(&found.listing.parameters, arguments, context).await
    }
}

/// Plain JSON Schema, without the unions, formats and references that some providers refuse.
fn schema<T: Tool>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T::Args>().to_value();
    if let Some(root) = schema.as_object_mut() {
        root.shift_remove("title");
    }
    let fields =
        schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(|all| all.values_mut());
    for field in fields.filter_map(Value::as_object_mut) {
        field.shift_remove("format");
        field.shift_remove("default");
        field.retain(|key, value| key != "minimum" || *value != 0);
        if let Some(kind) = field.get("type").and_then(|kinds| kinds.get(0)).cloned() {
            field.insert("type".into(), kind);
        }
    }
    schema
}
