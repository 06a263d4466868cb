//! JSON-RPC 2.0 for every transport: requests, replies and events, to and from text. No message holds a line break.

use assay_protocol::{COMMANDS, Error, ErrorKind, Event, Result, json, limits};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const NO_SUCH_METHOD: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const REFUSED: i32 = -32000;
const ID_BYTES: usize = 4096;
const EVENT_PREFIX: &str = r#"{"jsonrpc":"2.0","method":"event","params":"#;

pub struct Request {
    /// `None` for a notification, which gets no reply.
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
}

/// The error is the reply that tells the client what is wrong with its request.
pub fn parse(text: &[u8]) -> Result<Request, String> {
    if text.len() > limits::REQUEST_BYTES {
        let error = Error::limit(format!(
            "This request is over {} MiB. A cell or a message can have at most {} MiB.",
            limits::REQUEST_BYTES / limits::MIB,
            limits::TEXT_BYTES / limits::MIB
        ));
        return Err(refusal(&id_of(text), &error));
    }
    if json::has_more_values_than(text, limits::JSON_VALUES) {
        let error = Error::limit(format!(
            "This request holds more than {} values. Put the data in a file and add that to the workspace.",
            limits::JSON_VALUES
        ));
        return Err(refusal(&id_of(text), &error));
    }
    let malformed = |id: Value, code, message: &str| error_reply(&id, code, &Error::invalid(message));
    let mut object = match serde_json::from_slice(without_byte_order_mark(text)) {
        Ok(Value::Object(object)) => object,
        Ok(_) => return Err(malformed(Value::Null, INVALID_REQUEST, "A line must hold one JSON object.")),
        Err(error) => {
            return Err(malformed(id_of(text), PARSE_ERROR, &format!("This line cannot be read as JSON: {error}.")));
        }
    };
    let id = object.remove("id");
    match object.remove("method") {
        Some(Value::String(method)) => Ok(Request { id, method, params: object.remove("params").unwrap_or_default() }),
        _ => Err(malformed(id.unwrap_or_default(), INVALID_REQUEST, "A request needs a `method`, as text.")),
    }
}

fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// The `id` of a message, or null. It is found even if the text is cut or damaged after it, so that the caller of a
/// malformed request does not wait for ever.
pub fn id_of(text: &[u8]) -> Value {
    struct IdVisitor<'a>(&'a mut Value);
    impl<'de> serde::de::Visitor<'de> for IdVisitor<'_> {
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
    let mut deserializer = serde_json::Deserializer::from_slice(without_byte_order_mark(text));
    let _ = serde::Deserializer::deserialize_map(&mut deserializer, IdVisitor(&mut id));
    id
}

pub fn reply(id: &Value, method: &str, outcome: Result<Box<RawValue>>) -> String {
    match outcome {
        Ok(result) => [r#"{"jsonrpc":"2.0","id":"#, &id.to_string(), r#","result":"#, result.get(), "}"].concat(),
        Err(error) if !COMMANDS.contains(&method) => error_reply(id, NO_SUCH_METHOD, &error),
        Err(error) => refusal(id, &error),
    }
}

pub fn refusal(id: &Value, error: &Error) -> String {
    let code = if error.kind == ErrorKind::Invalid { INVALID_PARAMS } else { REFUSED };
    error_reply(id, code, error)
}

fn error_reply(id: &Value, code: i32, error: &Error) -> String {
    let error = json!({"code": code, "message": error.message, "data": {"kind": error.kind}});
    json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string()
}

pub fn event(event: &Event) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Notification<'a> {
        jsonrpc: &'a str,
        method: &'a str,
        params: &'a Event,
    }
    serde_json::to_string(&Notification { jsonrpc: "2.0", method: "event", params: event })
}

/// The event in a message that `event` wrote, as JSON. `None` if the message is a reply.
pub fn event_in(message: &str) -> Option<&str> {
    message.strip_prefix(EVENT_PREFIX)?.strip_suffix('}')
}

pub fn request(id: u64, method: &str, params: &Value) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":{},"params":{params}}}"#, json!(method))
}

/// Reads the reply to a call that `request` wrote.
pub fn parse_reply(message: &str) -> Option<(u64, Result<Box<RawValue>>)> {
    #[derive(Deserialize)]
    struct Reply {
        id: u64,
        result: Option<Box<RawValue>>,
        error: Option<Refusal>,
    }
    #[derive(Deserialize)]
    struct Refusal {
        message: String,
        data: RefusalData,
    }
    #[derive(Deserialize)]
    struct RefusalData {
        kind: ErrorKind,
    }
    let Reply { id, result, error } = serde_json::from_str(message).ok()?;
    let outcome = match error {
        Some(Refusal { message, data }) => Err(Error { kind: data.kind, message }),
        None => Ok(result.unwrap_or_default()),
    };
    Some((id, outcome))
}
