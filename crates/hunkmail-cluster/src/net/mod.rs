//! Talking to OpenSearch: where it is, who asks, and what counts as a whole answer.

pub mod address;
pub mod client;
mod credentials;
pub mod fault;
pub mod reply;
