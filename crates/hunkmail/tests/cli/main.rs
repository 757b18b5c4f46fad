//! Tests of the real binary. They share one program, so that they are linked once.

mod docs;
mod fetch;
mod history;
mod indexing;
mod queries;
mod recovered_files;
mod reliability;
mod round_trip;
mod site;
mod support;
mod terminal;
mod web_pages;
