//! The sizes beyond which an exchange with a model is given up.

use assay_protocol::limits::MIB;

pub const REQUEST_BYTES: usize = 64 * MIB;
/// One event of a stream, a reply that is not streamed, or a list of models.
pub const EVENT_BYTES: usize = 16 * MIB;
/// A whole stream. Servers wrap each token in some hundred bytes.
pub const STREAM_BYTES: usize = 128 * MIB;
/// The tool calls of one reply.
pub const CALLS: usize = 256;
/// What is read of an error's body.
pub const ERROR_BYTES: usize = 64 * 1024;
/// What an error quotes of the server's own words.
pub const QUOTED_CHARS: usize = 500;
/// The pages that are read of a list of models.
pub const LISTED_PAGES: usize = 20;
