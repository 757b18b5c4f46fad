//! The maintainer's queue: the series that still have an open patch, and who must act on each.
//!
//! Whether a patch is open is stored with it, so the queue begins as a search. `rows` then gathers
//! the hits into postings and reads their replies, and `project` tells which repository a series is
//! for, on a list that serves several.

pub mod project;
mod promise;
pub mod rows;
