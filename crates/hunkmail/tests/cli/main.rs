//! Tests of the real binary. They share one program, so that they are linked once.

// They use bash, signals and file modes throughout.
#![cfg(unix)]

mod archived_copies;
mod comments;
mod deleted_mail;
mod docs;
mod editors;
mod export_rule;
mod fetch;
mod history;
mod in_cluster;
mod indexing;
mod landings;
mod mcp;
mod people;
mod queries;
mod query_hints;
mod queue;
mod range_diff;
mod reading;
mod rebases;
mod recovered_files;
mod reliability;
mod repositories;
mod repository_files;
mod review_tools;
mod round_trip;
mod series;
mod site;
mod support;
mod terminal;
mod trailers;
mod web_pages;
