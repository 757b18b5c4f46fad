//! hunkmail's query language, and the matcher that says whether and where a record matches.
//!
//! `syntax/` reads a query into the tree of `node.rs`, by the table in `field.rs`. `terms/` defines
//! what each term looks at, and `matcher.rs` tests a record. `plan/` says how an index may narrow
//! down which records the matcher sees. This crate is internal to hunkmail, and its API may change
//! in any release.

mod field;
mod matched_lines;
mod matcher;
mod node;
pub mod plan;
mod quoting;
pub mod rewrite;
#[cfg(test)]
mod samples;
mod syntax;
mod terms;

pub use field::{FIELDS, FieldInfo, Meaning};
pub use matched_lines::{FileTerms, LineKind, LinePosition, MatchedLine, MatchedTerms};
pub use node::{Measure, Node, Query, Term};
pub use quoting::quote;
pub use syntax::QueryError;
pub use terms::keys::Key;
pub use terms::pattern::Pattern;
pub use terms::person::PersonTerm;
pub use terms::standing::{StandingTest, State};
pub use terms::text::TextField;
pub use terms::{keys, words};
