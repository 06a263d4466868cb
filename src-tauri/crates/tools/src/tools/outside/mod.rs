//! The tools that reach the science databases and the web.

mod web_fetch;

use crate::Dispatcher;

pub fn add_to(dispatcher: &mut Dispatcher) {
    dispatcher.add(web_fetch::WebFetch);
}
