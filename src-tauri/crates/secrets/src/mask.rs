//! Replaces the secrets in a text with marks, and puts them back in what a model writes.

use std::{borrow::Cow, cmp::Reverse, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Fingerprint, Marks, Secret, forms,
    marks::MARK,
    matcher::{Hit, Matcher},
};

/// Masks the given secrets, and every well-known form of key.
pub struct Mask {
    matcher: Matcher,
    pub(crate) marks: Arc<Marks>,
}

impl Mask {
    /// `former` are the fingerprints of secrets whose values are no longer known.
    pub fn new(secrets: &[Secret], former: Vec<Fingerprint>, marks: Arc<Marks>) -> Self {
        Self { matcher: Matcher::new(secrets, former), marks }
    }

    /// Every secret in `text`, in order. Overlapping hits are merged.
    pub(crate) fn find(&self, text: &[u8]) -> Vec<Hit<'_>> {
        let mut hits = self.matcher.find(&self.marks.salt, text);
        hits.extend(forms::find(text));
        hits.sort_by_key(|hit| (hit.range.start, Reverse(hit.range.end)));
        hits.dedup_by(|later, earlier| {
            let overlaps = later.range.start < earlier.range.end;
            if overlaps {
                earlier.range.end = earlier.range.end.max(later.range.end);
            }
            overlaps
        });
        hits
    }

    /// Masks a text. The result is borrowed if the text holds no secret.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut masked = String::new();
        let mut copied = 0;
        for Hit { range, name } in self.find(text.as_bytes()) {
            let start = text.floor_char_boundary(range.start).max(copied);
            let end = text.ceil_char_boundary(range.end);
            masked.push_str(&text[copied..start]);
            masked.push_str(&self.marks.issue(name, &text[start..end]));
            copied = end;
        }
        if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
    }

    /// Masks in place, and returns whether anything changed, as the methods for JSON do.
    pub fn string(&self, text: &mut String) -> bool {
        let Cow::Owned(masked) = self.text(text) else { return false };
        *text = masked;
        true
    }

    /// Masks every string and every key.
    pub fn json(&self, value: &mut Value) -> bool {
        let mut is_changed = false;
        match value {
            Value::String(text) => is_changed = self.string(text),
            Value::Array(items) => items.iter_mut().for_each(|item| is_changed |= self.json(item)),
            Value::Object(fields) => {
                for (mut key, mut field) in std::mem::take(fields) {
                    is_changed |= self.string(&mut key) | self.json(&mut field);
                    fields.insert(key, field);
                }
            }
            _ => {}
        }
        is_changed
    }

    /// As [`Self::string`], but a text that is a JSON object or array stays one.
    pub fn serialized(&self, text: &mut String) -> bool {
        let Cow::Owned(masked) = self.text(text) else { return false };
        let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        if !text.starts_with(['{', '[']) || is_json(&masked) {
            *text = masked;
            return true;
        }
        // A mark replaced a number or half of an escape, which broke the JSON. Mask the parsed value instead.
        *text = serde_json::from_str(text).map_or(masked, |mut value| {
            self.json(&mut value);
            value.to_string()
        });
        true
    }

    /// Masks every text in a record.
    pub fn record<T: Serialize + DeserializeOwned>(&self, record: &mut T) -> serde_json::Result<bool> {
        let mut text = serde_json::to_string(record)?;
        let is_changed = self.serialized(&mut text);
        if is_changed {
            *record = serde_json::from_str(&text)?;
        }
        Ok(is_changed)
    }

    /// Each secret in `text`, as its mark and its value.
    pub fn secrets_in<'a>(&self, text: &'a str) -> Vec<(String, &'a str)> {
        let marked = |Hit { range, name }| text.get(range).map(|value| (self.marks.issue(name, value), value));
        self.find(text.as_bytes()).into_iter().filter_map(marked).collect()
    }

    /// Turns the marks in `text` back into the values that `is_allowed` accepts, and also returns the other marks.
    pub fn restore(&self, text: &str, is_allowed: impl Fn(&str) -> bool) -> (String, Vec<String>) {
        let mut unrestored = Vec::new();
        let restored = MARK.replace_all(text, |mark: &regex::Captures| {
            self.marks.value_of(&mark[0]).filter(|value| is_allowed(value)).unwrap_or_else(|| {
                unrestored.push(mark[0].to_owned());
                mark[0].to_owned()
            })
        });
        (restored.into_owned(), unrestored)
    }
}
