//! Patch review as the mail shows it: threads, series and their versions, the commits that patches
//! became, and statistics.
//!
//! An archive stores a small sketch of each record, without knowing what it says. `related` finds the
//! sketches that bear on each other, `replies` arranges them as threads, and `versions` as postings
//! and series. `findings` holds the result, from which the states are stored and every command
//! answers. The order in which mail was indexed never matters.
//!
//! This crate is internal to hunkmail, and its API may change in any release.

mod advice;
mod comments;
mod derived;
mod dig;
mod evidence;
mod findings;
mod ground;
mod landing;
mod links;
mod patch_order;
mod queue;
pub mod range_diff;
mod related;
mod replies;
mod series;
mod stats;
mod surroundings;
mod thread;
mod versions;

pub use advice::{Hint, Remedy, advice_on_hits, advice_on_no_hits};
pub use comments::conversation::{AuthorResponse, Comment, Conversation};
pub use comments::on_record::Comments;
pub use comments::on_version::{FollowedConversation, LinesChange, VersionComments};
pub use comments::place::{CommentPlace, LineIndex, PlacedLine};
pub use comments::reply_text::{first_words, is_quoted};
pub use derived::HistoryRelations;
pub use dig::commit::{PostedPatch, Reply, Story, commits_of_mail};
pub use dig::line::DugLine;
pub use evidence::Evidence;
pub use ground::Ground;
pub use links::{Link, Relationship};
pub use patch_order::in_commit_order;
pub use queue::project::ProjectPaths;
pub use queue::rows::{Actor, Queue, QueueRequest, QueueRow, queue};
pub use series::base::{base_clues, base_commit_line};
pub use series::choice::{ChoiceError, Compared, VersionRange};
pub use series::patches::{Patch, Series};
pub use stats::grouping::Grouping;
pub use stats::hits::Counting;
pub use stats::pairs::{PairRow, pair_rows};
pub use stats::tally::{StatsRow, Tally};
pub use surroundings::Surroundings;
pub use thread::{Entry, Thread};
pub use versions::name::{BadVersionName, VersionName};
pub use versions::posting::Posting;

#[cfg(test)]
mod cases;
