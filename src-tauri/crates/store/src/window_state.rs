//! What the window keeps.
