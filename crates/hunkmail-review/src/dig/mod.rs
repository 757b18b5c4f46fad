//! From a commit, or one of its lines, back to the review that it came out of.

pub(crate) mod commit;
pub(crate) mod line;
