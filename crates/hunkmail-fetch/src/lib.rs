//! Mirrors a list's web archive into a folder, downloading only what has changed.
//!
//! A server decides neither a file's name nor which host is asked. This crate is internal to
//! hunkmail, and its API may change in any release.

mod address;
mod content;
mod download;
mod error;
mod event;
mod git;
mod http;
mod item;
mod mirror;
mod month;
mod page;
mod partial;
mod retry;
mod site;
mod state;

pub use error::Error;
pub use event::Event;
pub use http::Client;
pub use mirror::{Mirror, Summary};
pub use month::Month;
