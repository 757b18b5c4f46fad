//! Turns indexed mails back into history: references, links, threads, file logs and statistics.
//!
//! It also says what makes two records related, which an archive stores without knowing why. The
//! order in which mail was indexed never matters. This crate is internal to hunkmail, and its API may change in any release.

mod change;
mod derived;
mod error;
mod gathering;
mod keys;
mod links;
mod mailmap;
mod namesakes;
mod order;
mod reference;
mod repeats;
pub mod repository;
mod reviews;
mod series;
mod stats;
mod thread;
mod times;
mod tree;
mod versions;

pub use derived::HistoryRelations;
pub use error::Error;
pub use keys::repository;
pub use links::{Link, Relationship, links};
pub use mailmap::Mailmap;
pub use order::in_commit_order;
pub use reference::resolve;
pub use repeats::{first_announcement, without_repeats};
pub use series::Posting;
pub use stats::{Grouping, Row, Tally};
pub use thread::Thread;
pub use tree::Entry;
