//! A public-inbox that is mirrored as its git repositories. That is the cheapest way for the server
//! to send a whole list, and the only one that tells which mails it has deleted.

mod git;
mod update;

pub use update::update;
