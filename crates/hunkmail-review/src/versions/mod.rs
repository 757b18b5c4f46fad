//! Which mails are one posting, which postings are one series, and which patch is the later version
//! of which.
//!
//! `sorting` and `resends` make the postings. `history` then takes them in the order of sending.
//! For each, `matches` finds the earlier postings with something in common, `previous` picks the
//! one that it follows, and `lineage` pairs the patches. All of it reads only sketches.

pub(crate) mod history;
pub(crate) mod lineage;
mod matches;
pub(crate) mod name;
mod outline;
pub(crate) mod posting;
mod previous;
pub(crate) mod resends;
pub(crate) mod sorting;
