//! What the terminal and the web site both show of a record: its JSON, its labels, and its diff
//! with syntax, changed words and search terms marked. It knows neither escape codes nor HTML.
//!
//! This crate is internal to hunkmail, and its API may change in any release.

mod harmless;
pub mod json;
pub mod label;
mod paint;
mod places;
mod syntax;
mod words;

pub use harmless::{harmless, harmless_markup};
pub use paint::{Marks, PaintedLine, Painter, Span, excerpt, marked_spans, side_by_side};
pub use places::{is_same_file, leading_places};
pub use syntax::Token;
