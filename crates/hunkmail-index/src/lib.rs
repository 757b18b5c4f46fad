//! hunkmail's archive on disk: its sources, the index that is derived from them, and searching.
//!
//! An [`Archive`] is written through one [`Writer`] at a time and read through any number of
//! [`Index`] snapshots. This crate is internal to hunkmail, and its API may change in any release.

mod archive;
mod check;
mod disk;
mod error;
mod grams;
mod index;
mod problem;
mod raw;
mod search;
mod settings;
mod terms;
mod twin;
mod update;

pub use archive::{Archive, Writer};
pub use check::Difference;
pub use disk::pack::Detail;
pub use error::Error;
pub use index::{Index, SourceFile};
pub use search::{Effort, Search, Sort};
pub use terms::{Relation, change_keys, repository, title_key};
pub use update::{Event, Summary};
