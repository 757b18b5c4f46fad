//! The trailers with which reviewers answer a patch.
//!
//! The rules follow b4's, so that a maintainer gets the same commit message from either tool.

mod namesake;
mod reply;
mod trailer;
mod verdicts;

pub use namesake::namesakes_in;
pub use reply::Offer;
pub use trailer::{Trailer, Verdict};
pub use verdicts::Verdicts;
