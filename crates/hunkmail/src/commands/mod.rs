//! One file for each command: its flags and examples, and the call that does its work.

pub mod blame;
pub mod cat;
pub mod check;
pub mod completions;
pub mod dig;
pub mod export;
pub mod fetch;
pub mod forget;
pub mod index;
pub mod log;
pub mod man;
pub mod mark;
pub mod mcp;
pub mod parse;
pub mod queue;
pub mod reindex;
pub mod retire;
pub mod search;
pub mod series;
pub mod serve;
pub mod show;
pub mod stats;
pub mod status;
pub mod thread;
