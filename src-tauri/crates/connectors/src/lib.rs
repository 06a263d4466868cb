//! The world outside: science databases, the web, MCP servers and places to compute.

pub mod compute;
mod http;
mod mcp;
pub mod science;
mod sys;
mod web;

pub use mcp::{Mcp, McpAnswer, McpTool};
pub use web::{HostGate, WebPage, fetch};
