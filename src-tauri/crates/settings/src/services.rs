//! The mirrors and keys of the science databases and the search engines.
