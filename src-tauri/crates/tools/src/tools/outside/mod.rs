//! The tools that reach the science databases and the web.

mod presenting;
mod science_fetch;
mod science_search;
mod web_fetch;
mod web_search;

pub use science_fetch::ScienceFetch;
pub use science_search::ScienceSearch;
pub use web_fetch::WebFetch;
pub use web_search::WebSearch;
