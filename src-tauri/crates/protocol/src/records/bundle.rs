//! The data or the metadata of a rich output. JSON in it is kept as text, and clones share their content.

use std::{borrow::Cow, fmt, sync::Arc};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, MapAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::{json, limits::BUNDLE_FIELDS};

/// Media type to content: text, base64 for images other than SVG, or JSON for JSON types.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bundle(Arc<[(String, Content)]>);

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Content {
    Text(String),
    /// Any value but a string, on one line.
    Json(Box<RawValue>),
}

impl Bundle {
    pub fn get(&self, kind: &str) -> Option<&Content> {
        self.iter().find(|(own, _)| *own == kind).map(|(_, content)| content)
    }

    pub fn contains_key(&self, kind: &str) -> bool {
        self.get(kind).is_some()
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.iter().map(|(kind, _)| kind)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Content)> {
        self.0.iter().map(|(kind, content)| (kind, content))
    }

    /// Its approximate size as JSON.
    pub fn bytes(&self) -> usize {
        self.iter().map(|(kind, content)| kind.len() + content.source().len()).sum()
    }
}

impl Content {
    pub fn new(value: Cow<'_, RawValue>) -> serde_json::Result<Self> {
        if value.get().starts_with('"') {
            serde_json::from_str(value.get()).map(Self::Text)
        } else {
            json::compact(value).map(Self::Json)
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Json(_) => None,
        }
    }

    /// The text, also if it is given as a list of lines.
    pub fn joined_text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(text.into()),
            Self::Json(value) => json::joined_text(value).map(Cow::Owned),
        }
    }

    /// One field of an object, if it has this type.
    pub fn field<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Option<T> {
        match self {
            Self::Text(_) => None,
            Self::Json(value) => json::parse(json::field(value, name)?),
        }
    }

    /// The text itself, or the text of the JSON.
    pub fn source(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Json(value) => value.get(),
        }
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        self.as_str().is_some() == other.as_str().is_some() && self.source() == other.source()
    }
}

impl FromIterator<(String, Content)> for Bundle {
    fn from_iter<I: IntoIterator<Item = (String, Content)>>(fields: I) -> Self {
        Self(fields.into_iter().collect())
    }
}

impl Serialize for Bundle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// Only `serde_json` can deserialize it, and not inside a type that serde buffers: one that is flattened, untagged or
/// internally tagged.
impl<'de> Deserialize<'de> for Bundle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(BundleVisitor)
    }
}

struct BundleVisitor;

impl<'de> Visitor<'de> for BundleVisitor {
    type Value = Bundle;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Bundle, A::Error> {
        let mut fields = Vec::new();
        while let Some((kind, value)) = map.next_entry::<String, Box<RawValue>>()? {
            if fields.len() == BUNDLE_FIELDS {
                return Err(de::Error::custom(format_args!("it has more than {BUNDLE_FIELDS} types or metadata keys")));
            }
            fields.push((kind, Content::new(Cow::Owned(value)).map_err(de::Error::custom)?));
        }
        Ok(Bundle(fields.into()))
    }
}
