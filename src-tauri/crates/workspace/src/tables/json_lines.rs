//! Reads JSON Lines: each object is a row, and each key a column.

use std::{borrow::Cow, collections::HashMap, fmt, sync::LazyLock};

use assay_protocol::{Error, Result};
use regex::{Captures, Regex};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    lines::Lines,
    row::{Records, Row},
};

pub struct JsonLines {
    lines: Lines,
    names: Vec<String>,
    columns: HashMap<String, usize>,
}

impl JsonLines {
    pub fn new(lines: Lines) -> Self {
        Self { lines, names: Vec::new(), columns: HashMap::new() }
    }
}

impl Records for JsonLines {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        loop {
            if !self.lines.advance()? {
                return Ok(false);
            }
            if !self.lines.text.trim().is_empty() {
                break;
            }
        }
        let line = self.lines.number;
        let text = with_quoted_constants(&self.lines.text);
        let Members(members) = serde_json::from_str(&text).map_err(|error| {
            let fault = if error.is_eof() { "is cut short" } else { "is not one JSON object" };
            Error::invalid(format!("line {line} {fault}. JSON Lines needs a whole object on each line"))
        })?;
        let mut cells = vec!["null"; self.names.len()];
        for (name, value) in members {
            let column = *self.columns.entry(name).or_insert_with_key(|name| {
                self.names.push(name.clone());
                cells.push("null");
                cells.len() - 1
            });
            cells[column] = value.get();
        }
        for cell in cells {
            match cell {
                "null" => row.end_cell(),
                _ if cell.starts_with('"') => row.push(serde_json::from_str::<String>(cell).as_deref().unwrap_or(cell)),
                _ => row.push(cell),
            }
        }
        row.check_size(line).map(|()| true)
    }

    fn line(&self) -> u64 {
        self.lines.number
    }

    fn position(&self) -> u64 {
        self.lines.position
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn undecoded(&self) -> &[u8] {
        &self.lines.undecoded
    }
}

/// Puts quotes around `NaN` and `Infinity`, which Python writes bare and JSON does not allow.
fn with_quoted_constants(line: &str) -> Cow<'_, str> {
    static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|(NaN|-?Infinity)"#).ok());
    if !line.contains("NaN") && !line.contains("Infinity") {
        return line.into();
    }
    let Some(token) = TOKEN.as_ref() else { return line.into() };
    token.replace_all(line, |found: &Captures| match found.get(1) {
        Some(constant) => format!("\"{}\"", constant.as_str()),
        None => found[0].to_owned(),
    })
}

/// An object's members in the order written. Values stay as text, since parsing would round numbers.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
