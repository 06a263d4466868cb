//! The backend's clients.
