//! Which mails are one posting, and which postings are versions of each other.

pub(crate) mod history;
pub(crate) mod likeness;
pub(crate) mod posting;
pub(crate) mod resends;
pub(crate) mod sorting;
