//! Reads JSON that may be large without building a tree of it. A `serde_json::Value` takes 72 bytes for each number.

use std::{borrow::Cow, fmt, marker::PhantomData, ops::ControlFlow};

use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::limits::JSON_DEPTH;

/// Visits the bytes that are not part of a string, with their offsets, until `visit` breaks.
fn outside_strings(json: &[u8], mut visit: impl FnMut(usize, u8) -> ControlFlow<()>) -> ControlFlow<()> {
    let mut offset = 0;
    while offset < json.len() {
        if json[offset] == b'"' {
            offset += 1;
            while offset < json.len() && json[offset] != b'"' {
                offset += if json[offset] == b'\\' { 2 } else { 1 };
            }
        } else {
            visit(offset, json[offset])?;
        }
        offset += 1;
    }
    ControlFlow::Continue(())
}

/// Whether the text holds more than `limit` items of lists and fields of objects. It need not be valid JSON.
pub fn has_more_values_than(json: &[u8], limit: usize) -> bool {
    if json.len() <= limit {
        return false;
    }
    let mut count = 0;
    let counted = outside_strings(json, |_, byte| {
        count += usize::from(matches!(byte, b',' | b'[' | b'{'));
        if count > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    counted.is_break()
}

/// Puts the value on one line, with no spaces. It fails if the value is nested too deeply for clients to read.
pub fn compact(value: Cow<'_, RawValue>) -> serde_json::Result<Box<RawValue>> {
    let json = value.get();
    let mut compacted = String::new();
    let mut copied = 0;
    let mut depth = 0;
    let scanned = outside_strings(json.as_bytes(), |offset, byte| {
        match byte {
            b'[' | b'{' if depth == JSON_DEPTH => return ControlFlow::Break(()),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b' ' | b'\t' | b'\n' | b'\r' => {
                if copied < offset {
                    compacted.push_str(&json[copied..offset]);
                }
                copied = offset + 1;
            }
            _ => {}
        }
        ControlFlow::Continue(())
    });
    if scanned.is_break() {
        return Err(de::Error::custom(format_args!("it is nested more than {JSON_DEPTH} deep")));
    }
    if copied == 0 {
        return Ok(value.into_owned());
    }
    compacted.push_str(&json[copied..]);
    RawValue::from_string(compacted)
}

/// Visits the items of a list one at a time, until `visit` breaks.
pub fn each_item<'a, T: Deserialize<'a>>(
    list: &'a RawValue,
    visit: impl FnMut(T) -> ControlFlow<()>,
) -> serde_json::Result<()> {
    struct Items<T, F>(F, PhantomData<T>);
    impl<'de, T: Deserialize<'de>, F: FnMut(T) -> ControlFlow<()>> Visitor<'de> for Items<T, F> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
            while let Some(item) = items.next_element()? {
                if (self.0)(item).is_break() {
                    return IgnoredAny.visit_seq(items).map(drop);
                }
            }
            Ok(())
        }
    }
    list.deserialize_seq(Items(visit, PhantomData))
}

/// Visits the fields of an object one at a time.
pub fn each_field<'a>(object: &'a RawValue, visit: impl FnMut(String, &'a RawValue)) -> serde_json::Result<()> {
    struct Fields<F>(F);
    impl<'de, F: FnMut(String, &'de RawValue)> Visitor<'de> for Fields<F> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<(), A::Error> {
            while let Some((name, value)) = fields.next_entry()? {
                (self.0)(name, value);
            }
            Ok(())
        }
    }
    object.deserialize_map(Fields(visit))
}

/// One field of an object. None if there is none of this name, or the value is not an object.
pub fn field<'a>(object: &'a RawValue, name: &str) -> Option<&'a RawValue> {
    let mut found = None;
    let searched = each_field(object, |key, value| {
        if key == name {
            found = Some(value);
        }
    });
    searched.ok().and(found)
}

/// Reads a value. `None` if it is of another type.
pub fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    T::deserialize(value).ok()
}

/// Text as nbformat writes it: a string, or a list of lines. Null is empty text.
pub fn joined_text(value: &RawValue) -> Option<String> {
    if !value.get().starts_with('[') {
        return parse::<Option<String>>(value).map(Option::unwrap_or_default);
    }
    let mut text = String::new();
    let joined = each_item(value, |line: String| {
        text.push_str(&line);
        ControlFlow::Continue(())
    });
    joined.ok().map(|()| text)
}
