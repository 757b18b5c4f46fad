//! A file's bytes, and how one change turns them into the next. Nothing here knows of commits.

pub mod binary;
pub mod hunks;
mod keywords;
pub mod origins;
pub mod proof;
pub mod text;
