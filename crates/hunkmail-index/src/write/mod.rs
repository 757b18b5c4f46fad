//! Adding records to a generation, and committing it.
//!
//! `prepared` does the costly work on a record, on any thread. `dedup` and `twins` decide whether it
//! is a new row or another copy of one. `generation` appends it, with the help of one module for
//! each group of tables.

mod columns;
pub mod dedup;
pub mod generation;
mod ledger;
mod names;
mod pack;
pub mod prepared;
mod segments;
mod standings;
mod twins;
