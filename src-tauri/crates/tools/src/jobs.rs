//! What the tools that run jobs need from the application.

use async_trait::async_trait;

#[async_trait]
pub trait Jobs: Send + Sync {}
