//! The JSON of the command line and the web API.
//!
//! Its fields are a contract: add, but never change one. That is why these types stand between a
//! record and serde.

mod capped;
mod comments;
mod queue;
mod range_diff;
mod record;
mod writer;

pub use capped::CappedBuffer;
pub(crate) use comments::{CommentJson, MailJson, comments_json};
pub use queue::QueueRowJson;
pub use range_diff::RangeDiffJson;
pub use record::{EntryJson, RecordJson, ThreadHitsJson};
pub(crate) use record::{LinkJson, link_json};
pub use writer::{line, write_line};
