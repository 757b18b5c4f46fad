//! The read-only web site behind `hunkmail serve`.
//!
//! It runs no scripts and loads nothing from other hosts. This crate is internal to hunkmail, and
//! its API may change in any release.
//!
//! `routes` gives each request a turn in one of the `lanes`, and hands it as a `Visit` to a function
//! in `pages` or `api`. Those two share `lookup` and `counting`.

mod address;
mod api;
mod counting;
mod failure;
mod frame;
mod guard;
mod lanes;
mod lookup;
mod pages;
mod parameters;
mod routes;
mod server;
mod site;
mod turn;
mod visit;

pub use address::PublicUrl;
pub use server::serve;
