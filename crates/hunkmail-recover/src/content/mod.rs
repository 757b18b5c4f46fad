//! A file's bytes, and how one change turns them into the next. Nothing here knows of commits.
//!
//! Most lists begin in the middle of a history, so a [`text::FileText`] may have stretches that no mail
//! showed. That is why no crate for patches will do here.

pub mod binary;
pub mod blob_id;
pub mod hunks;
mod keywords;
pub mod origins;
pub mod text;
