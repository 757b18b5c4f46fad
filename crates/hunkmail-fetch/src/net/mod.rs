//! HTTP: requests, their way through proxies and TLS, and their repetition.

mod client;
mod forwarding;
mod proxy;
mod retry;
mod route;

pub use client::{Answer, Client, Extent, Header, Stream};
pub use retry::with_retries;
pub use route::USER_AGENT;
