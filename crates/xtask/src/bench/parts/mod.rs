//! The benchmark's tables, in one module for each value of `--parts`.

pub mod cluster;
pub mod comments;
pub mod fetch;
pub mod growth;
pub mod history;
pub mod mcp;
pub mod peers;
pub mod recovery;
pub mod repository;
pub mod review;
pub mod scale;
pub mod shapes;
pub mod site;
pub mod stress;
