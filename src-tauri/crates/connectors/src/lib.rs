//! The world outside: MCP servers and the web.

mod http;
mod mcp;
mod sys;
mod web;

pub use mcp::{Mcp, McpAnswer, McpTool};
pub use web::{HostGate, WebPage, fetch};
