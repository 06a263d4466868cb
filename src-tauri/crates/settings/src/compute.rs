//! The places to run jobs: `[compute.NAME]`.
