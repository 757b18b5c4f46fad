//! What the terminal and the web site both show of a record: its JSON, its labels, and its diff
//! with syntax, changed words and search terms marked. It knows neither escape codes nor HTML.
//!
//! This crate is internal to hunkmail, and its API may change in any release.

pub mod blame;
pub mod comments;
mod diff;
pub mod dig;
mod escape;
pub mod json;
pub mod label;
mod order;
mod outline;
mod places;
mod prose;
pub mod series;
mod size;

pub use diff::{
    LineSpan, PaintLimits, PaintedLine, Painter, SyntaxToken, excerpt, indexes_in_row,
    load_grammars, marked_prose, marked_spans, paint_file, side_by_side,
};
pub use escape::{escape_controls, escape_controls_in_markup};
pub use json::{CappedBuffer, RangeDiffJson};
pub use order::HitOrder;
pub use outline::{OutlineRow, outline, row_of};
pub use places::{LeadingPlaces, is_same_file, leading_places, listed_places};
pub use prose::{ProsePassage, Voice, after_title, below_title, passages};
pub use size::ChangeSize;
