//! The steps from a reading command's arguments to its answer, with a module for each command.
//!
//! The terminal, the site and the server for assistants all take these steps, so they cannot answer
//! one question differently. They differ only in how they read arguments and lay results out. This
//! crate is internal to hunkmail, and its API may change in any release.

pub mod coverage;
pub mod dig;
mod error;
pub mod file;
pub mod reference;
pub mod search;
pub mod series;
pub mod show;
pub mod stats;
pub mod thread;

pub use error::Error;
