//! Finds the mails that bear on each other, without reading any of them.
//!
//! Threads, series and states must be worked out again whenever mail arrives, so that has to be
//! cheap. An archive therefore stores a small sketch of each record, and all else in this crate
//! concludes from the sketches of one neighbourhood.

pub(crate) mod applied_reply;
pub(crate) mod footprint;
pub(crate) mod neighbourhood;
pub(crate) mod resemblance;
mod signature;
pub(crate) mod sketch;
pub(crate) mod traces;
pub(crate) mod withdrawal;
