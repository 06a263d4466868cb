//! What the tools that reach the databases and the web need from the application.

use async_trait::async_trait;

#[async_trait]
pub trait Outside: Send + Sync {}
