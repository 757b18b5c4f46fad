//! The pages for people. Each has a file here, which gathers what its template shows, and `parts`
//! has what several of them share.

pub mod compare;
pub mod failure;
pub mod feed;
pub mod file;
pub mod fixed;
pub mod log;
mod parts;
pub mod person;
pub mod queue;
pub mod record;
pub mod search;
pub mod series;
pub mod thread;
