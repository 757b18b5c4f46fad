//! Requests to a web archive, and the pages that it sends back. A server is a stranger's: it is
//! asked only a few times, for a bounded time, and cannot send hunkmail to another host.

mod client;
pub mod page;

pub use client::{HttpClient, HttpResponse, PageExtent, ResponseBody};
