//! Small records and queries for this crate's tests.

pub use hunkmail_facts::samples::{commit, file, person};
use hunkmail_parse::Record;

use crate::node::Query;

pub fn matches(query: &str, record: &Record) -> bool {
    Query::parse(query).unwrap().matches(record)
}
