//! The one interface between a store of records and everything that asks questions of it.
//!
//! A store implements [`Engine`]. Review, recovery, the terminal and the site hold [`Records`], which plans a
//! query, lets the engine narrow, and lets the matcher decide. [`Relations`] leads the other way:
//! through it, a store learns what to keep so that review can find related records.

mod counts;
mod engine;
mod error;
mod handle;
mod marks;
mod records;
mod relations;
mod replication;
mod search;
pub mod stored;
mod threads;
mod totals;

pub use counts::RecordCounts;
pub use engine::{CandidateStream, Cores, Engine};
pub use error::Error;
pub use handle::{Handle, Holder, RelationKey, StoredSketch};
pub use hunkmail_deadline::{CancelOnDrop, Deadline};
pub use marks::Marks;
pub use records::Records;
pub use relations::{Changes, Conclusion, Derived, Description, Relations, ReviewRole};
pub use replication::{Alias, RecordFingerprint, ReplicatedRecord, ReplicationSource};
pub use search::{Detail, Search, SearchCounts, Sort};
pub use threads::{HitsByThread, ThreadHits};
pub use totals::{Count, Totals, TotalsRequest};
