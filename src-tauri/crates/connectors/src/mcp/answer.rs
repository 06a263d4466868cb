//! Converts an MCP tool's result to text.

use assay_protocol::{Error, Result};
use rmcp::model::CallToolResult;
use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub struct McpAnswer {
    pub text: String,
    pub structured: Option<Value>,
}

pub(super) fn read(tool: &str, result: CallToolResult) -> Result<McpAnswer> {
    let blocks = result.content.iter().filter_map(|block| serde_json::to_value(block).ok());
    let mut text = blocks.map(|block| block_text(&block)).collect::<Vec<_>>().join("\n");
    if text.is_empty()
        && let Some(structured) = &result.structured_content
    {
        text = structured.to_string();
    }
    if result.is_error == Some(true) {
        let cause = if text.is_empty() { "it gave no reason." } else { &text };
        return Err(Error::invalid(format!("The tool \"{tool}\" failed: {cause}")));
    }
    Ok(McpAnswer { text, structured: result.structured_content })
}

fn block_text(block: &Value) -> String {
    let content = block.get("resource").unwrap_or(block);
    let field = |key: &str| content[key].as_str();
    match (field("text"), field("uri")) {
        (Some(text), _) => text.to_owned(),
        (None, Some(uri)) => format!("[{}: {uri}]", field("name").or(field("mimeType")).unwrap_or("resource")),
        (None, None) => format!("[{}, not shown]", field("mimeType").or(field("type")).unwrap_or("content")),
    }
}
