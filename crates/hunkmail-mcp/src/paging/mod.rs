//! Makes any results fit a model's context, and leaves a way to all that does not fit.
//!
//! A `page` takes results, or the chosen `fields` of them, until it is full. One that is too long by itself goes through `shorten`, which
//! keeps every field and cuts the longest lists and strings. Each place where something was left out
//! gets a `cursor`. All this works on the command's JSON as text, through `json_text`, so it knows no tool,
//! and needs no tree of a mail with a million lines.

mod cursor;
mod fields;
mod json_text;
pub mod page;
mod shorten;
