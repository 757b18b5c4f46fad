//! Everything that is written to the user goes through here, so that text from mail stays text.

pub mod messages;
pub mod options;
pub mod output;
mod pager;
pub mod printer;
pub mod theme;
pub mod width;
