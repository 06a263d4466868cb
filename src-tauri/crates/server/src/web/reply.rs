//! The JSON replies and refusals of the HTTP routes.

use assay_protocol::{Error, ErrorKind};
use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

pub type Reply<T = Response> = Result<T, Refusal>;

/// Has the same body as a refused command: a `kind` and a `message`.
pub struct Refusal {
    status: StatusCode,
    error: Error,
}

impl Refusal {
    /// A refusal of the kind `denied`.
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, error: Error::denied(message) }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error.kind {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Busy | ErrorKind::Locked => StatusCode::CONFLICT,
            ErrorKind::Limit => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Denied => StatusCode::FORBIDDEN,
            ErrorKind::Unavailable => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, error }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, json_reply(&json!(self.error))).into_response()
    }
}

pub fn json_reply(value: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

/// Runs disk work off the threads that take commands.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Reply<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    Ok(outcome.map_err(|error| Error::unavailable(format!("The server's work on the disk failed: {error}.")))??)
}
