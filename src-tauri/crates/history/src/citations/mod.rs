//! What an answer cites.
