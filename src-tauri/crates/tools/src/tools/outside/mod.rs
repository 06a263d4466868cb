//! The tools that reach the science databases and the web.

mod presenting;
mod science_fetch;
mod science_search;
mod web_fetch;
mod web_search;

use crate::Dispatcher;

pub fn add_to(dispatcher: &mut Dispatcher) {
    dispatcher.add(science_search::ScienceSearch);
    dispatcher.add(science_fetch::ScienceFetch);
    dispatcher.add(web_search::WebSearch);
    dispatcher.add(web_fetch::WebFetch);
}
