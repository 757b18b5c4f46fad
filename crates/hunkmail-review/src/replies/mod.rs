//! Which mail answers which, and so which patch each mail is about.
//!
//! Headers may be missing, wrong or circular, and review tools make every mail a reply to the
//! first. What comes out of here is a plain tree all the same.

pub(crate) mod discussion;
pub(crate) mod sets;
pub(crate) mod tree;
pub(crate) mod uploads;
