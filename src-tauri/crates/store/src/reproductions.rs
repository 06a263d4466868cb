//! reproductions.
