//! Who is who: which spellings of a name and address stand for one person.
//!
//! Queries and statistics ask the same [`People`], so `person:` finds just what a row counts.

mod directory;
mod mailmap;
mod shared;

pub use directory::{People, Spelling};
pub use mailmap::{Mailmap, MailmapError};
