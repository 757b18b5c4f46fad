//! The user's terminal: its colours, its width, the pager, and the two streams.
//!
//! Everything that is written to the user goes through here. A mail may have escape codes in it,
//! which could retitle the window or hide a line of a patch, and here they become plain text.

pub mod messages;
pub mod options;
pub mod output;
pub mod printer;
pub mod theme;
pub mod width;
