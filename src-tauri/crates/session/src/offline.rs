//! The offline switch.
