//! Calls the tools of MCP servers, which are named `mcp__SERVER__TOOL`.

use assay_connectors::{McpAnswer, McpTool};
use assay_protocol::{Error, PermissionKind, Result};
use serde_json::{Map, Value, json};

use crate::{
    Answer, Arguments, Audience, Context,
    effects::{Effects, Files, Network},
    fitting::shortened,
};

pub(crate) const PREFIX: &str = "mcp__";
/// Nothing is known of what a server does, and one that is a program runs outside the sandbox.
pub(crate) const EFFECTS: Effects =
    Effects { files: Files::Unpredictable, network: Network::Mcp, keeps_arguments: true, ..Effects::NONE };

/// The most room that an error gives to a list of names.
const NAMES_BYTES: usize = 4000;

pub(crate) async fn call(name: &str, arguments: Arguments, context: &Context) -> Result<Answer> {
    let mcp = context.services.mcp()?;
    let (server, tool) = mcp.split_name(name).ok_or_else(|| {
        Error::not_found(format!("There is no MCP tool called {name:?}. find_tools lists those that there are."))
    })?;

    let servers = mcp.servers()?;
    if servers.iter().all(|known| known.name != server) {
        let names = list_names(servers.iter().map(|known| &*known.name));
        return Err(Error::not_found(format!(
            "There is no MCP server called {server:?}. The servers are: {names}. The user adds them in Settings."
        )));
    }
    // The user is asked before the server is started, so the names of positional arguments are not known yet.
    let shown = match &arguments {
        Arguments { positional, named } if positional.is_empty() => json!(named),
        Arguments { positional, named } if named.is_empty() => json!(positional),
        Arguments { positional, named } => json!([positional, named]),
    };
    context.services.permit(PermissionKind::Mcp, &format!("{server}/{tool}"), Some(format!("{shown:#}"))).await?;

    let tools = mcp.tools(&server).await?;
    let found = tools.iter().find(|known| known.name == tool).ok_or_else(|| {
        let names = list_names(tools.iter().map(|known| &*known.name));
        Error::not_found(format!("The MCP server {server:?} has no tool {tool:?}. Its tools are: {names}."))
    })?;
    Ok(answer(mcp.call(&server, &tool, bind(found, arguments)?).await?, context.audience))
}

fn list_names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names = names.collect::<Vec<_>>().join(", ");
    if names.is_empty() { "none".into() } else { shortened(&names, NAMES_BYTES) }
}

/// Only names the arguments. The server checks them against its own schema.
fn bind(tool: &McpTool, arguments: Arguments) -> Result<Map<String, Value>> {
    let mut named = arguments.by_name(&tool.name, &tool.parameters)?;
    let required = tool.parameters["required"].as_array();
    named.retain(|name, value| !value.is_null() || required.is_some_and(|all| all.iter().any(|one| one == name)));
    // R has no way to tell one value from a list of one.
    for (name, value) in &mut named {
        if tool.parameters["properties"][name]["type"] == "array" && !value.is_array() {
            *value = Value::Array(vec![value.take()]);
        }
    }
    Ok(named)
}

fn answer(McpAnswer { text, structured }: McpAnswer, audience: Audience) -> Answer {
    if audience == Audience::Model && !text.is_empty() {
        return Answer::of(text);
    }
    match structured {
        // Structured content must be an object, so servers wrap anything else in this one.
        Some(Value::Object(mut only)) if only.len() == 1 && only.contains_key("result") => {
            Answer::of(only["result"].take())
        }
        Some(value) => Answer::of(value),
        None if audience == Audience::Model => Answer::of("The tool ran, and returned nothing."),
        None => Answer::of(text),
    }
}
