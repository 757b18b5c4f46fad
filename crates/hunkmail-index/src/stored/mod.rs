//! What a generation of format 3 holds, besides its segments.
//!
//! Records are numbered in the order in which they were added. That number is their *row*: their
//! cell in each column, and their document in the segments. A row is never used again.

pub mod entry;
pub mod ledger;
pub mod manifest;
pub mod notices;
pub mod pack;
pub mod rows;
pub mod tables;
