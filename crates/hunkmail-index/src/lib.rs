//! The embedded engine: an index on the archive's own disk, and the reading of sources into it.
//!
//! An [`ArchiveFolder`] is written through one [`IndexWriter`] at a time, and read through any
//! number of [`EmbeddedIndex`] snapshots. `docs/storage.md` describes the files.
//!
//! | Folder | Job |
//! |---|---|
//! | `folder/` | The archive's folder, and the files under `data/` |
//! | `sources/` | Finding the files under the sources, and comparing the index with them |
//! | `ingest/` | Reading what has changed in them |
//! | `write/` | Adding records to a generation, and committing it |
//! | `old/`, `rebuild/` | Reading a generation that is being replaced, and carrying its records over |
//! | `search/` | Running a plan |
//! | `stored/`, `segment/` | What a generation holds |
//! | `disk/` | Files that survive kills and reveal damage |
//!
//! This crate is internal to hunkmail, and its API may change in any release.

mod derivation;
mod disk;
mod embedded;
mod error;
mod folder;
mod ingest;
mod live;
mod lock;
pub mod migration;
mod old;
mod previous;
mod rebuild;
mod replication;
mod report;
mod search;
mod segment;
mod snapshot;
mod sources;
mod stored;
mod write;
mod writer;

pub use derivation::{DERIVATION_VERSION, Derivation, MailParser};
pub use disk::generation::FORMAT;
pub use embedded::{EmbeddedIndex, latest_commit};
pub use error::Error;
pub use folder::delivery::Incoming;
pub use folder::layout::ArchiveFolder;
pub use folder::repositories::{FirstDay, RepositorySettings};
pub use folder::text_file;
pub use report::{IndexEvent, IndexSummary};
pub use sources::check::Mismatch;
pub use stored::ledger::SourceFile;
pub use stored::notices::Notices;
pub use writer::{Forgotten, IndexWriter};
