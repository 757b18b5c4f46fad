//! The form of a mail, whatever its text means.
//!
//! [`mime`] is the way in: it cuts a mail into its parts, has [`decode`] undo their encodings, and
//! gives their plain text with the [`envelope`], which is what the headers say. The other modules
//! know what lists and archives do around that text: footers, digests, scrubbed attachments and
//! rewritten senders.

pub mod decode;
pub mod dmarc;
pub mod embedded;
mod entity;
pub mod envelope;
pub mod footer;
pub mod headers;
pub mod html;
pub mod joined;
pub mod mime;
pub mod part;
pub mod restore;
pub mod scrubbed;
pub mod wrapper;
