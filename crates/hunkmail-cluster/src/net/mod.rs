//! Talking to OpenSearch: where it is, who asks, and what counts as a whole answer.
//!
//! A node may fail at any time, and OpenSearch answers 200 even where some shards did. So `client`
//! goes from node to node and tries again, and `reply` refuses an answer that lacks anything.

pub mod address;
pub mod client;
mod credentials;
pub mod fault;
pub mod reply;
