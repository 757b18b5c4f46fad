//! Code as a reader sees it: each line cut into spans, by its syntax, by the words in which it
//! differs from the line that it replaces, and by the matches of a query. The terminal gives the
//! spans escape codes, and the site gives them classes.

mod columns;
mod limits;
mod paint;
mod spans;
mod syntax;
mod words;

pub use columns::{indexes_in_row, side_by_side};
pub use limits::PaintLimits;
pub use paint::{PaintedLine, Painter, paint_file};
pub use spans::{LineSpan, excerpt, marked_prose, marked_spans};
pub use syntax::{SyntaxToken, load_grammars};
