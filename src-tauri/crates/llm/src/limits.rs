//! The size limits of requests to a model, and of its replies.

use assay_protocol::limits::MIB;

pub const REQUEST_BYTES: usize = 64 * MIB;
/// Limits one event of a stream, a reply that is not streamed, or a list of models.
pub const EVENT_BYTES: usize = 16 * MIB;
/// Limits a whole stream. Servers wrap each token in a few hundred bytes.
pub const STREAM_BYTES: usize = 128 * MIB;
/// Limits the number of tool calls in one reply.
pub const CALLS: usize = 256;
/// How much of an error response's body is read.
pub const ERROR_BYTES: usize = 64 * 1024;
/// How much of the server's own message an error quotes.
pub const QUOTED_CHARS: usize = 500;
/// How many pages of a list of models are read.
pub const LISTED_PAGES: usize = 20;
