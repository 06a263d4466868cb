//! The Chat Completions wire, with its dialects.

mod calls;
mod reasoning;
mod reply;
mod request;

pub(super) use request::tool;

use super::{EncodedRequest, Fallbacks, Wire};
use crate::connection::Target;
use crate::{Request, address};

pub(super) struct Chat;

impl Wire for Chat {
    fn encode<'a>(&self, target: &'a Target, request: &Request, fallbacks: Fallbacks) -> EncodedRequest<'a> {
        EncodedRequest {
            url: address::endpoint(&target.base, "chat/completions"),
            body: request::body(target, request, fallbacks).to_string(),
            decoder: Box::new(reply::ReplyDecoder::new(target)),
        }
    }
}
