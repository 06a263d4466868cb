//! Finds what an answer cites.
