//! A cell's outputs, in nbformat 4.

use std::{collections::HashMap, ops::ControlFlow};

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Value, value::RawValue};
use ts_rs::TS;

use crate::{Bundle, json};

/// The most lines that a traceback has. Further ones are joined to the last, since each takes memory even if it is
/// empty.
const TRACEBACK_LINES: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "output_type", rename_all = "snake_case")]
pub enum Output {
    Stream {
        name: Stream,
        text: String,
    },
    DisplayData {
        #[ts(as = "HashMap<String, Value>")]
        data: Bundle,
        #[ts(as = "HashMap<String, Value>")]
        metadata: Bundle,
    },
    ExecuteResult {
        #[ts(as = "HashMap<String, Value>")]
        data: Bundle,
        #[ts(as = "HashMap<String, Value>")]
        metadata: Bundle,
        execution_count: Option<u64>,
    },
    Error {
        ename: String,
        evalue: String,
        traceback: Vec<String>,
    },
}

/// This is written by hand, because the derived code for a tagged enum would first copy the whole output into a tree.
impl<'de> Deserialize<'de> for Output {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum Kind {
            Stream,
            DisplayData,
            ExecuteResult,
            Error,
        }
        #[derive(Deserialize)]
        struct Fields {
            output_type: Kind,
            name: Option<Stream>,
            text: Option<String>,
            data: Option<Bundle>,
            metadata: Option<Bundle>,
            execution_count: Option<u64>,
            ename: Option<String>,
            evalue: Option<String>,
            traceback: Option<Box<RawValue>>,
        }
        let fields = Fields::deserialize(deserializer)?;
        let missing = <D::Error as de::Error>::missing_field;
        Ok(match fields.output_type {
            Kind::Stream => Self::Stream {
                name: fields.name.ok_or_else(|| missing("name"))?,
                text: fields.text.ok_or_else(|| missing("text"))?,
            },
            Kind::DisplayData => Self::DisplayData {
                data: fields.data.ok_or_else(|| missing("data"))?,
                metadata: fields.metadata.unwrap_or_default(),
            },
            Kind::ExecuteResult => Self::ExecuteResult {
                data: fields.data.ok_or_else(|| missing("data"))?,
                metadata: fields.metadata.unwrap_or_default(),
                execution_count: fields.execution_count,
            },
            Kind::Error => Self::Error {
                ename: fields.ename.ok_or_else(|| missing("ename"))?,
                evalue: fields.evalue.ok_or_else(|| missing("evalue"))?,
                traceback: fields.traceback.as_deref().map(traceback_lines).unwrap_or_default(),
            },
        })
    }
}

/// The strings in a list. Anything else is left out.
pub fn traceback_lines(list: &RawValue) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let _ = json::each_item(list, |item: &RawValue| {
        match (json::parse::<String>(item), lines.get_mut(TRACEBACK_LINES - 1)) {
            (Some(line), Some(last)) => last.extend(["\n", &line]),
            (line, _) => lines.extend(line),
        }
        ControlFlow::Continue(())
    });
    lines
}

impl Output {
    /// Its approximate size as JSON.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Stream { text, .. } => text.len(),
            Self::DisplayData { data, metadata } | Self::ExecuteResult { data, metadata, .. } => {
                data.bytes() + metadata.bytes()
            }
            Self::Error { ename, evalue, traceback } => {
                ename.len() + evalue.len() + traceback.iter().map(|line| line.len() + 1).sum::<usize>()
            }
        }
    }

    /// The output as a terminal would print it. `of_bundle` gives the text of a rich output.
    pub fn text(&self, of_bundle: impl FnOnce(&Bundle) -> String) -> String {
        match self {
            Self::Stream { text, .. } => text.clone(),
            Self::DisplayData { data, .. } | Self::ExecuteResult { data, .. } => of_bundle(data) + "\n",
            Self::Error { ename, evalue, traceback } if traceback.is_empty() => format!("{ename}: {evalue}\n"),
            Self::Error { traceback, .. } => traceback.join("\n") + "\n",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Stream {
    Stdout,
    Stderr,
}
