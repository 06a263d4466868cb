//! The tools, and the dispatcher that every call passes.
