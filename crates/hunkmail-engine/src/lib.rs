//! The one interface between a store of records and everything that asks questions of it.
//!
//! A store implements [`Engine`]. History, the views and the site hold [`Records`], which plans a
//! query, lets the engine narrow, and lets the matcher decide. [`Relations`] leads the other way:
//! through it, a store learns what to keep so that history can find related records.

mod contract;
mod error;
mod handle;
mod records;
mod relations;
mod replication;
mod search;
mod sketch;
pub mod stored;
mod threads;
mod totals;

pub use contract::{Candidates, Engine};
pub use error::Error;
pub use handle::{Handle, Holder, RelationKey};
pub use records::Records;
pub use relations::{Changes, Conclusion, Derived, Description, Relations, ReviewRole};
pub use replication::{Alias, RecordFingerprint, ReplicatedRecord, ReplicationSource};
pub use search::{Detail, Effort, Search, Sort};
pub use sketch::StoredSketch;
pub use threads::{ThreadHits, ThreadsHit};
pub use totals::{Count, Totals, TotalsRequest};
