//! hunkmail's query language, and the matcher that says whether and where a record matches.
//!
//! The matcher defines what every query means. An index may only narrow down which records it sees.
//! This crate is internal to hunkmail, and its API may change in any release.

mod deadline;
mod field;
pub mod keys;
mod matcher;
mod node;
mod pattern;
mod person_term;
mod places;
pub mod plan;
mod refusal;
#[cfg(test)]
mod samples;
mod spelling;
mod standing;
mod surplus;
mod syntax;
mod texts;
pub mod wording;
pub mod words;

pub use field::{FIELDS, FieldInfo, Meaning};
pub use node::{Key, Measure, Node, Query, Term};
pub use pattern::Pattern;
pub use person_term::PersonTerm;
pub use places::{FileTerms, Place, Position, Reasons, Side};
pub use standing::{StandingTest, State};
pub use syntax::{QueryError, quote};
pub use texts::Text;
