//! The server behind `hunkmail mcp`: an archive as read-only tools for a coding assistant, over the
//! Model Context Protocol on standard input and output.
//!
//! `server` speaks the protocol, through rmcp. It hands each call to one of the `tools`, which reads
//! its arguments and calls `hunkmail-answers` as its command does. `paging` then makes the results fit
//! a model's context. This crate is internal to hunkmail, and its API may change in any release.

mod host;
mod paging;
mod server;
mod tools;

pub use host::Host;
pub use server::serve;
