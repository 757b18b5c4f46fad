//! hunkmail's archive on disk: its sources, the index that is derived from them, and the running
//! of plans on it.
//!
//! An [`Archive`] is written through one [`Writer`] at a time and read through any number of
//! [`Index`] snapshots. If its settings name a cluster, each write is also sent there, and snapshots
//! are the cluster's. This crate is internal to hunkmail, and its API may change in any release.

mod aliases;
mod archive;
mod check;
mod cluster;
mod delivery;
mod derivation;
mod disk;
mod embedded;
mod error;
mod format1;
mod id_log;
mod likeness;
mod live;
mod old;
mod platform;
mod privacy;
mod problem;
mod raw;
mod reader;
mod search;
mod seen;
mod segment;
mod settings;
mod snapshot;
mod source_list;
mod start;
mod stored;
mod update;
mod writer;

pub use archive::Archive;
pub use check::Difference;
pub use cluster::outlet::{retire_writer, wrong_states_in_cluster};
pub use delivery::Incoming;
pub use derivation::{DERIVATION_VERSION, Derivation, Parser};
pub use disk::generation::FORMAT;
pub use embedded::SourceFile;
pub use error::Error;
pub use hunkmail_engine::stored::census::Census;
pub use reader::{ClusterStatus, Index};
pub use seen::{SearchName, Seen};
pub use stored::notices::Notices;
pub use update::report::{Event, Summary};
pub use writer::{Accepted, Writer};
