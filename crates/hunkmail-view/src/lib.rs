//! What the terminal and the web site both show of a record: its JSON, its labels, and its diff
//! with syntax, changed words and search terms marked. It knows neither escape codes nor HTML.
//!
//! This crate is internal to hunkmail, and its API may change in any release.

pub mod blame;
mod capped;
mod columns;
mod folding;
mod harmless;
pub mod json;
pub mod label;
mod paint;
mod patience;
mod places;
mod range_diff_json;
pub mod series;
mod spans;
mod syntax;
mod words;

pub use capped::CappedBuffer;
pub use columns::side_by_side;
pub use folding::{Passage, Voice, passages};
pub use harmless::{harmless, harmless_markup};
pub use paint::{Marks, PaintedLine, Painter, paint_file};
pub use patience::Patience;
pub use places::{LeadingPlaces, is_same_file, leading_places, listed_places};
pub use range_diff_json::RangeDiffJson;
pub use spans::{Span, excerpt, marked_spans};
pub use syntax::{Token, load_grammars};
