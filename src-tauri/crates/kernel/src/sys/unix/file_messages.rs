//! What a launcher's supervisor and the app tell each other about files, as lines of JSON.

use std::{ffi::OsString, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::sandbox::{AccessKind, ChangeKind};

/// A path in JSON, which cannot hold every one as text.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum JsonPath {
    Text(String),
    Bytes(OsString),
}

impl From<PathBuf> for JsonPath {
    fn from(path: PathBuf) -> Self {
        path.into_os_string().into_string().map_or_else(Self::Bytes, Self::Text)
    }
}

impl From<JsonPath> for PathBuf {
    fn from(path: JsonPath) -> Self {
        match path {
            JsonPath::Text(text) => text.into(),
            JsonPath::Bytes(bytes) => bytes.into(),
        }
    }
}

/// The variants are the methods of [`crate::FileGate`].
#[derive(Serialize, Deserialize)]
pub enum ToApp {
    Ask { id: u64, question: Question },
    Created { path: JsonPath, from: Option<JsonPath> },
    CouldNotRun { program: JsonPath },
}

#[derive(Serialize, Deserialize)]
pub enum Question {
    Read { path: JsonPath, folder: JsonPath },
    Change { changes: Vec<(JsonPath, ChangeKind)>, command: Vec<String> },
}

#[derive(Serialize, Deserialize)]
pub struct FromApp {
    pub id: u64,
    pub answer: Answer,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Yes,
    YesForFolder(JsonPath),
    YesForNewFiles,
    No,
    Interrupted,
}

/// Accesses have a socket of their own. Each is the position of its kind here, from 1, then its path and a zero byte.
pub const ACCESS_KINDS: [AccessKind; 3] = [AccessKind::Read, AccessKind::Write, AccessKind::Remove];
