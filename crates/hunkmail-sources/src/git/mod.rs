//! What is read through the `git` program: a public-inbox's mails, and a project's commits and files.
//!
//! git itself does the reading, so every kind of repository that it knows can be a source, and a
//! commit's diff is exactly the one that `git format-patch` would have mailed. [`runner`] is the
//! only place that starts it.

mod base;
mod blame;
mod branches;
mod changes;
mod commits;
mod inbox;
mod input;
mod read_ahead;
mod repository;
mod runner;

pub use base::{BaseClues, BaseSource, FileBefore, SeriesBase};
pub use blame::{CommitSummary, LineOrigin, blame_checkout, unquote_path};
pub use branches::BranchTip;
pub use changes::GitChanges;
pub use commits::{NO_DIFF, RawCommit};
pub use inbox::Inbox;
pub use input::GitInput;
pub use repository::{CommitSelection, GitRepository};
pub use runner::plain_git;
