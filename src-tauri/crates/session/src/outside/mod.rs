//! Reaches the databases and the web for a tool.

impl assay_tools::outside::Outside for crate::services::Caller {}
