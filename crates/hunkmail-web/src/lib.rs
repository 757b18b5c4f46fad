//! The read-only web site behind `hunkmail serve`.
//!
//! It runs no scripts and loads nothing from other hosts. This crate is internal to hunkmail, and
//! its API may change in any release.
//!
//! `server` has the table of routes. It waits until `scheduling` has room for a request, and hands
//! it to a function in `pages` or `api`. Those two share `lookup` and `counting`, so that a page and
//! its JSON agree.

mod api;
mod counting;
mod failure;
mod links;
mod lookup;
mod pages;
mod request;
mod scheduling;
mod server;
mod site;

pub use links::site_url::PublicUrl;
pub use server::serve;
