//! Turns indexed mails back into history: references, links, threads, file logs and statistics.
//!
//! It also says what makes two records related, which an archive stores without knowing why. The
//! order in which mail was indexed never matters. This crate is internal to hunkmail, and its API may change in any release.

mod advice;
mod change;
mod derived;
mod discussion;
mod evidence;
mod findings;
mod likeness;
mod links;
mod namesakes;
mod neighbourhood;
mod pairs;
mod patch_order;
mod posting;
pub mod range_diff;
mod resends;
mod reviews;
mod series;
mod sets;
mod sketch;
mod sorting;
mod stats;
mod thread;
mod tree;
mod uploads;
mod versions;

pub use advice::{Hint, Remedy, advice_on_hits, advice_on_no_hits};
pub use derived::HistoryRelations;
pub use evidence::{Evidence, evidence};
pub use findings::Ground;
pub use links::{Link, Relationship, links};
pub use pairs::{PairRow, pair_rows};
pub use patch_order::in_commit_order;
pub use posting::Posting;
pub use series::{Choice, Patch, Series, Unfit};
pub use stats::{Counting, Grouping, Row, Tally};
pub use thread::{Entry, Thread};
