//! `serve`, over HTTP and in a browser.

mod browser;
mod chromium;
mod crawl;
mod feed;
mod http;
mod numbers;
mod page;
mod reading;
mod server;
