//! Review comments, each at the line that it is about.
//!
//! ```text
//! > +        bulb_dim(lamp->bulb, 40);
//!
//! At 40% the light does not reach the reef.
//! ```
//!
//! A comment is a stretch of a reply's own text, and stands at the last line that is quoted above it.
//! If that line is another comment's, it is an answer, and stands below that comment. What has no
//! certain place is a comment on the whole patch.
//!
//! `reply_text` cuts a reply into lines and stretches, and `quotation` finds where its quoted lines are
//! from. `anchor` decides the place from that. The mail of review tools names its lines, which `tools`
//! reads and `named_lines` finds. `reading` takes a thread through these,
//! and `follow` takes a line on to the next version or the commit.

mod anchor;
pub(crate) mod conversation;
mod follow;
mod named_lines;
pub(crate) mod on_record;
pub(crate) mod on_version;
pub(crate) mod place;
mod quotation;
mod reading;
pub(crate) mod reply_text;
mod subject_text;
mod tools;
mod tree;

#[cfg(test)]
mod cases;
