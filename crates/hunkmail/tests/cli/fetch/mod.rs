//! `fetch`, against servers on loopback.

mod faults;
mod server;
mod sites;
