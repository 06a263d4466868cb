//! The error with which a command is refused.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. `message` says what failed, on what, and what to do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS, thiserror::Error)]
#[ts(rename = "Refusal")]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    Invalid,
    NotFound,
    Busy,
    Locked,
    Limit,
    Denied,
    Unavailable,
}

macro_rules! constructors {
    ($($name:ident => $kind:ident),*) => {
        impl Error {
            $(pub fn $name(message: impl Into<String>) -> Self {
                Self { kind: ErrorKind::$kind, message: message.into() }
            })*
        }
    };
}

constructors! {
    invalid => Invalid,
    not_found => NotFound,
    busy => Busy,
    locked => Locked,
    limit => Limit,
    denied => Denied,
    unavailable => Unavailable
}
