//! notebooks.
