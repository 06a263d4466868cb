//! The responses with which the proxy turns a request down. Each has its cause in the body.

use hyper::{
    Response, StatusCode,
    ext::ReasonPhrase,
    header::{self, HeaderValue},
};

use crate::target::Target;

const CONTENT_TYPE: &str = "text/plain; charset=utf-8";

pub struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn bad_request(cause: &str) -> Self {
        Self::new(StatusCode::BAD_REQUEST, format!("Assay's proxy cannot pass this request on: {cause}."))
    }

    pub fn password_required() -> Self {
        let message = "Use the whole address in the variable http_proxy, with its password.";
        Self::new(StatusCode::PROXY_AUTHENTICATION_REQUIRED, message.into())
    }

    pub fn forbidden(reason: String) -> Self {
        Self::new(StatusCode::FORBIDDEN, reason)
    }

    pub fn unreachable(target: &Target, error: &std::io::Error) -> Self {
        Self::new(StatusCode::BAD_GATEWAY, format!("Assay could not reach {target}: {error}."))
    }

    fn new(status: StatusCode, message: String) -> Self {
        tracing::debug!(%status, cause = message, "the proxy refused a request");
        Self { status, message }
    }

    pub fn into_response(self) -> Response<String> {
        let mut response = Response::new(self.message);
        *response.status_mut() = self.status;
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(CONTENT_TYPE));
        if self.status == StatusCode::FORBIDDEN {
            // When a tunnel is refused, most clients show only the status line.
            response.extensions_mut().insert(ReasonPhrase::from_static(b"Forbidden by Assay's sandbox"));
        }
        if self.status == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            response
                .headers_mut()
                .insert(header::PROXY_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"Assay\""));
        }
        response
    }

    /// The whole response, for a connection on which hyper has given up.
    pub fn into_bytes(self) -> Vec<u8> {
        let Self { status, message } = self;
        let headers = format!("Content-Type: {CONTENT_TYPE}\r\nContent-Length: {}\r\nConnection: close", message.len());
        format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{message}").into_bytes()
    }
}
