//! `serve`, over HTTP and in a browser.

mod browser;
mod chromium;
mod crawl;
mod failures;
mod feed;
mod http;
mod numbers;
mod page;
mod queue;
mod reading;
mod review;
mod server;
