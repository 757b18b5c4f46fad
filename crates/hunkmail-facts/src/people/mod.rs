//! Who is who. [`Identity::is`] says whether two spellings of a name and address are one person,
//! and [`People`] applies that to a whole archive, after the user's [`Mailmap`].
//!
//! Queries and statistics ask the same [`People`], so `person:` finds just what a row counts.

mod directory;
mod identity;
mod mailmap;
mod name;

pub use directory::{People, Spelling};
pub use identity::Identity;
pub use mailmap::{Mailmap, MailmapError};
