//! The MCP servers in the settings.

use assay_protocol::{Empty, EventKind, McpCheck, McpServer, Page, Result, Scope, params::*};

use crate::{App, offline};

pub async fn list_mcp_servers(app: &App, params: List) -> Result<Page<McpServer>> {
    Ok(params.page()?.slice(app.shared.mcp.servers()?))
}

pub async fn save_mcp_server(app: &App, params: McpDraft) -> Result<McpServer> {
    let server = app.shared.blocking(|shared| shared.mcp.save(params)).await?;
    app.shared.events.emit(&Scope::default(), EventKind::SettingsChanged);
    Ok(server)
}

pub async fn delete_mcp_server(app: &App, params: OnMcpServer) -> Result<Empty> {
    app.shared.blocking(move |shared| shared.mcp.delete(&params.name)).await?;
    app.shared.events.emit(&Scope::default(), EventKind::SettingsChanged);
    Ok(Empty {})
}

pub async fn test_mcp_server(app: &App, params: OnMcpServer) -> Result<McpCheck> {
    Ok(McpCheck {
        tools: offline::mcp(&app.shared).tools(&params.name).await?.into_iter().map(|tool| tool.name).collect(),
    })
}
