//! An archive as commands and the site use it, whichever engine holds its records.
//!
//! Sources are always read into the embedded index. If the settings name a cluster, each write is
//! then sent on to it, and searches go there. The two engines do not know each other: only this
//! crate chooses between them, in [`Index::open`], and connects them, in [`ArchiveWriter`].
//!
//! This crate is internal to hunkmail, and its API may change in any release.

mod archive;
mod error;
mod identity;
mod index;
mod marks;
mod repositories;
mod seen;
mod sender;
mod writer;

pub use archive::Archive;
pub use error::Error;
pub use hunkmail_index::{
    DERIVATION_VERSION, Error as IndexError, FORMAT, FirstDay, Incoming, IndexEvent, IndexSummary,
    MailParser, Mismatch, Notices, RepositorySettings, SourceFile,
};
pub use index::{CheckReport, ClusterStatus, Index, UNFINISHED};
pub use marks::{NO_MARK, set_marks};
pub use seen::{SearchName, Seen};
pub use sender::retire_writer;
pub use writer::ArchiveWriter;
