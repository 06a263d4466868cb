//! Turns the arguments of a call, named or in order, into a tool's own type.

use assay_protocol::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Map<String, Value>,
}

impl Arguments {
    /// From the JSON of a native call.
    pub fn from_json(tool: &str, json: Value) -> Result<Self> {
        match json {
            Value::Object(named) => Ok(Self { positional: Vec::new(), named }),
            Value::Null => Ok(Self::default()),
            _ => Err(Error::invalid(format!("The arguments of {tool} must be a JSON object."))),
        }
    }

    /// Positional arguments take the names of the schema's fields, in order.
    pub(crate) fn by_name(self, tool: &str, schema: &Value) -> Result<Map<String, Value>> {
        let Self { positional, mut named } = self;
        if positional.len() > field_names(schema).count() {
            return Err(refusal(tool, schema, format!("it was given {} arguments", positional.len())));
        }
        for (name, value) in field_names(schema).zip(positional) {
            if named.insert(name.to_owned(), value).is_some() {
                return Err(refusal(tool, schema, format!("`{name}` was given twice")));
            }
        }
        Ok(named)
    }

    pub(crate) fn bind<T: DeserializeOwned>(self, tool: &str, schema: &Value) -> Result<T> {
        let (mut named, fields) = (self.by_name(tool, schema)?, &schema["properties"]);
        // None and NULL mean "the default", and R has no way to tell one string from a list of one.
        named.retain(|name, value| {
            !value.is_null() || fields.get(name).is_some_and(|field| field.get("type").is_none())
        });
        for (name, value) in &mut named {
            if value.is_string() && fields.get(name).is_some_and(|field| field["type"] == "array") {
                *value = Value::Array(vec![value.take()]);
            }
        }
        assay_protocol::decode(Value::Object(named)).map_err(|cause| refusal(tool, schema, cause))
    }
}

fn field_names(schema: &Value) -> impl Iterator<Item = &str> {
    schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
}

fn refusal(tool: &str, schema: &Value, cause: String) -> Error {
    let names = field_names(schema).collect::<Vec<_>>().join(", ");
    Error::invalid(format!("Could not call {tool}({names}): {cause}."))
}
