//! A public-inbox that is mirrored as its git repositories.

mod git;
mod update;

pub use update::Update;
