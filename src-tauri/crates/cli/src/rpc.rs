//! JSON-RPC 2.0: reads a request, and writes replies and events.

use assay_protocol::{COMMANDS, Error, ErrorKind, Event, Result, json, limits};
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const NO_SUCH_METHOD: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const REFUSED: i32 = -32000;
const ID_BYTES: usize = 4096;

pub struct Request {
    /// `None` for a notification, which gets no reply.
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
}

pub enum Outgoing {
    Event(Box<Event>),
    Result { id: Value, result: Box<RawValue> },
    Error { id: Value, code: i32, error: Error },
}

pub fn parse(line: &[u8]) -> Result<Request, Outgoing> {
    let refuse = |id, code, message: String| Outgoing::Error { id, code, error: Error::invalid(message) };
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    if json::has_more_values_than(line, limits::JSON_VALUES) {
        let error = Error::limit(format!(
            "This request holds more than {} values. Put the data in a file and add that to the workspace.",
            limits::JSON_VALUES
        ));
        return Err(Outgoing::refusal(salvage_id(line), error));
    }
    let mut object = match serde_json::from_slice(line) {
        Ok(Value::Object(object)) => object,
        Ok(_) => return Err(refuse(Value::Null, INVALID_REQUEST, "A line must hold one JSON object.".into())),
        Err(error) => {
            return Err(refuse(salvage_id(line), PARSE_ERROR, format!("This line cannot be read as JSON: {error}.")));
        }
    };
    let id = object.remove("id");
    match object.remove("method") {
        Some(Value::String(method)) => Ok(Request { id, method, params: object.remove("params").unwrap_or_default() }),
        _ => Err(refuse(id.unwrap_or_default(), INVALID_REQUEST, "A request needs a `method`, as text.".into())),
    }
}

/// The id of a line that is cut or damaged after it, so that its caller does not wait for ever.
pub fn salvage_id(line: &[u8]) -> Value {
    struct Seek<'a>(&'a mut Value);
    impl<'de> serde::de::Visitor<'de> for Seek<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while map.next_key::<String>()?.is_some_and(|key| key != "id") {
                map.next_value::<serde::de::IgnoredAny>()?;
            }
            let id: &RawValue = map.next_value()?;
            if id.get().len() <= ID_BYTES {
                *self.0 = json::parse(id).unwrap_or_default();
            }
            Ok(())
        }
    }
    let mut id = Value::Null;
    let _ = serde::Deserializer::deserialize_map(&mut serde_json::Deserializer::from_slice(line), Seek(&mut id));
    id
}

impl Outgoing {
    pub fn reply(id: Value, method: &str, reply: Result<Box<RawValue>>) -> Self {
        match reply {
            Ok(result) => Self::Result { id, result },
            Err(error) if !COMMANDS.contains(&method) => Self::Error { id, code: NO_SUCH_METHOD, error },
            Err(error) => Self::refusal(id, error),
        }
    }

    pub fn refusal(id: Value, error: Error) -> Self {
        Self::Error { id, code: if error.kind == ErrorKind::Invalid { INVALID_PARAMS } else { REFUSED }, error }
    }

    pub fn write(&self, to: &mut impl std::io::Write) -> std::io::Result<()> {
        #[derive(Serialize)]
        struct Notification<'a> {
            jsonrpc: &'a str,
            method: &'a str,
            params: &'a Event,
        }
        match self {
            Self::Event(params) => {
                serde_json::to_writer(&mut *to, &Notification { jsonrpc: "2.0", method: "event", params })?
            }
            Self::Result { id, result } => write!(to, r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#)?,
            Self::Error { id, code, error } => {
                let error = json!({"code": code, "message": error.message, "data": {"kind": error.kind}});
                write!(to, "{}", json!({"jsonrpc": "2.0", "id": id, "error": error}))?;
            }
        }
        to.write_all(b"\n")
    }
}
