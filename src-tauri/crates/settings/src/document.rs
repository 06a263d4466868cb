//! config.toml as text: read again on every use, and edited with the user's comments and unknown keys kept.

use std::ops::Range;
use std::path::{Path, PathBuf};

use assay_protocol::{Error, Result};
use serde::de::DeserializeOwned;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::disk;
use crate::saved::SavedSettings;

pub(crate) struct Document {
    home: PathBuf,
    path: PathBuf,
}

impl Document {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), path: home.join("config.toml") }
    }

    /// `T` names the keys that it wants, and the rest are ignored.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse(&self.text()?)
    }

    /// Writes nothing if the file is broken, or if `change` fails or would break it.
    pub fn edit<T>(&self, change: impl FnOnce(&SavedSettings, &mut DocumentMut) -> Result<T>) -> Result<T> {
        let _lock = disk::lock(&self.home)?;
        let before = self.text()?;
        let saved = self.parse(&before)?;
        let mut document =
            before.parse::<DocumentMut>().map_err(|error| self.read_error(&before, error.span(), error.message()))?;
        // In a file with no keys, the parser treats comments as trailing, so they would end up below the new keys.
        let heading = if document.is_empty() { std::mem::take(&mut document).to_string() } else { String::new() };
        let outcome = change(&saved, &mut document)?;

        let gap = if heading.is_empty() || heading.ends_with('\n') { "" } else { "\n" };
        let mut after = format!("{heading}{gap}{document}");
        if before.contains("\r\n") {
            after = after.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if after != before {
            self.parse::<SavedSettings>(&after)?;
            disk::replace(&self.path, &after)?;
        }
        Ok(outcome)
    }

    pub fn text(&self) -> Result<String> {
        disk::read(&self.path).map_err(|error| self.read_error("", None, &error.to_string()))
    }

    fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        toml_edit::de::from_str(text).map_err(|error| self.read_error(text, error.span(), error.message()))
    }

    /// The error for an unreadable file. It gives the line's number and not its text, which may hold a key.
    fn read_error(&self, text: &str, span: Option<Range<usize>>, cause: &str) -> Error {
        let before = span.and_then(|span| text.get(..span.start));
        let place = before.map(|before| format!(" at line {}", before.matches('\n').count() + 1)).unwrap_or_default();
        let line = before.and_then(|before| text.lines().nth(before.matches('\n').count())).unwrap_or_default();
        let hint = if line.contains(":\\") { " Put a Windows path in single quotes." } else { "" };
        let cause =
            if line.contains("key") && cause.starts_with("invalid type") { "wrong type of value" } else { cause };
        Error::invalid(format!(
            "Could not read \"{}\"{place}: {}.{hint} Correct the file, or move it away to start afresh.",
            self.path.display(),
            cause.trim().replace('\n', "; ")
        ))
    }
}

/// Sets or removes `key`. A comment beside the old value stays.
pub(crate) fn set(table: &mut dyn TableLike, key: &str, value: Option<impl Into<Value>>) {
    match (value.map(Into::into), table.get_mut(key).and_then(Item::as_value_mut)) {
        (Some(mut new), Some(old)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (Some(new), None) => {
            table.insert(key, Item::Value(new));
        }
        (None, _) => {
            table.remove(key);
        }
    }
}

/// The table at `path`, made if it is missing.
pub(crate) fn table<'a>(document: &'a mut DocumentMut, path: &[&str]) -> Result<&'a mut dyn TableLike> {
    let mut item = document.as_item_mut();
    let not_a_table = || Error::invalid(format!("In config.toml, \"{}\" must be a table. Correct it.", path.join(".")));
    for name in path {
        let mut new = Table::new();
        new.set_implicit(true);
        let new = if item.is_inline_table() { Item::Value(new.into_inline_table().into()) } else { Item::Table(new) };
        item = item.as_table_like_mut().ok_or_else(not_a_table)?.entry(name).or_insert(new);
    }
    item.as_table_like_mut().ok_or_else(not_a_table)
}
