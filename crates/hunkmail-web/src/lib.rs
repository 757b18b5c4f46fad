//! The read-only web site behind `hunkmail serve`.
//!
//! It runs no scripts and loads nothing from other hosts. This crate is internal to hunkmail, and
//! its API may change in any release.

mod address;
mod api;
mod facets;
mod failure;
mod guard;
mod pages;
mod paging;
mod periods;
mod server;
mod site;

pub use address::PublicUrl;
pub use server::serve;
