//! A query as text that can be taken apart and changed, for the hints that say what to type
//! instead. The tree will not do for that: it has lost the user's quotes and short names.

mod operators;
mod quotes;
mod text;
mod variants;

pub(crate) use operators::name_before_colon;
pub use operators::{mistyped_operators, unknown_fields};
pub use quotes::open_quote;
pub(crate) use text::{QueryPiece, TermPiece};
pub use text::{QueryText, Rewrite};
pub use variants::variants;
