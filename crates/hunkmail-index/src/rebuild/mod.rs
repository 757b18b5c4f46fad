//! Completing a new generation from the one that it replaces.
//!
//! `carry` copies the records whose sources were not read again. For each old id that the new reading
//! no longer gives, it asks `successors`, `places` and `attachments`, in that order, for the record
//! of the same mail.

mod attachments;
pub mod carry;
mod places;
pub mod successors;
