//! The application behind the one API.
