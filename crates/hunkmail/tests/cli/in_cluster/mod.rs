//! The binary with a real OpenSearch. A mock stands only in front of it, to inject faults.

mod commands;
mod faults;
mod kills;
mod machines;
mod repositories;
mod settings;
#[path = "../../../../hunkmail-archive/tests/store/test_cluster.rs"]
mod test_cluster;
mod three_nodes;
mod writers;
