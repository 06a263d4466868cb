//! readings.
