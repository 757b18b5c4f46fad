//! From files, folders, Maildirs, archives, inboxes and repositories to raw mails, each with its place.
//!
//! [`inputs`] finds what there is to read under a path, and [`Input::read`] hands over its mails. A
//! repository's commits come as raw mails too, so the parser and the index have one way in. Everything
//! is recognised by content, read as a stream, and never written to. This crate is internal to
//! hunkmail, and its API may change in any release.

mod buffer;
mod error;
mod file;
mod git;
mod input;
mod limits;
mod mailbox;
pub mod mirror;
pub mod pipermail;
mod place;
mod raw_mail;
pub mod sniff;

pub use buffer::read_bounded;
pub use error::{Cause, Error, Position};
pub use file::{Bundle, Compression, Layout, MemberSink, read_file};
pub use git::{
    BaseClues, BaseSource, BranchTip, CommitSelection, CommitSummary, FileBefore, GitChanges,
    GitInput, GitRepository, Inbox, LineOrigin, NO_DIFF, RawCommit, SeriesBase, blame_checkout,
    plain_git, unquote_path,
};
pub use input::{Input, inputs};
pub use limits::{MAX_ARCHIVE_DEPTH, MAX_MAIL_BYTES};
pub use mailbox::mbox;
pub use place::Place;
pub use raw_mail::{RawMail, Sink};
