//! Mirrors a list's web archive into a folder, downloading only what has changed.
//!
//! A mirror only gains mail, and a server decides neither a file's name nor which host is asked.
//!
//! [`Mirror::update`] drives the steps. `site/` works out which archiver an address leads to, and
//! lists what it has. `mail_file/` then brings each file of mail up to date, or `inbox/` each git
//! repository, and `attachments` the patches that pipermail keeps apart. They ask through `net/`,
//! and write through `folder/`.
//!
//! This crate is internal to hunkmail, and its API may change in any release.

mod address;
mod attachments;
mod error;
mod event;
mod folder;
mod inbox;
mod listing;
mod mail_file;
mod mirror;
mod month;
mod net;
mod options;
mod redacted;
mod site;
mod update;

pub use error::Error;
pub use event::{FetchEvent, FetchSummary};
pub use mirror::Mirror;
pub use options::{DownloadLimits, FetchOptions, Removals, Since};
pub use redacted::Redacted;
