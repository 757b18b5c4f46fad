//! Files that hold many mails, and the wrappings in which mail clients store one.
//!
//! [`split`] cuts a mailbox at its separators. The hard part is that few writers escape a `From `
//! line in a body, so `attached` and `content_length` tell such a line from a separator. The mbox
//! crates that exist take every `From ` line for one, which would cut pasted patches off their mail.
//! [`mbox`] takes the wrapping off a mail again, and `deleted` reads the marks that clients leave.

mod attached;
mod babyl;
mod content_length;
mod deleted;
pub(crate) mod emlx;
pub mod mbox;
mod separator;
mod split;

pub(crate) use attached::ends_with_part_headers;
pub(crate) use split::split;
