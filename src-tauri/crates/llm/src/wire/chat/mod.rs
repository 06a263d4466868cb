//! The Chat Completions wire, with its dialects.

mod calls;
mod reasoning;
mod reply;
mod request;

pub(super) use request::tool;

use super::{Concessions, Outgoing, Wire};
use crate::connection::Target;
use crate::{Request, address};

pub(super) struct Chat;

impl Wire for Chat {
    fn encode<'a>(&self, target: &'a Target, request: &Request, concessions: Concessions) -> Outgoing<'a> {
        Outgoing {
            url: address::endpoint(&target.base, "chat/completions"),
            body: request::body(target, request, concessions).to_string(),
            decoder: Box::new(reply::Assembly::new(target)),
        }
    }
}
