//! Bringing the cluster in line with one writer's archive, while others do the same.
//!
//! No writer holds a lock. `sent` finds the records that differ, and `copies` sends them in batches.
//! `edit` changes a document only if nobody else has since it was read, and first stores a pending
//! check. `recompute` does those checks: it works out the threads and states around the changed
//! records again. `indexes` and `rebuild` replace the whole index, `compact` shrinks it, and `writer`
//! drives them all.

mod bulk;
pub mod claim_store;
mod compact;
mod copies;
mod edit;
mod get;
mod indexes;
mod parallel;
mod rebuild;
mod recompute;
pub mod report;
mod sent;
mod state;
pub mod writer;
