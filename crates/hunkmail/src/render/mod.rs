//! Records as text for people. Each renderer gives a `Text`, which is safe to write to a terminal.

pub mod advice;
pub mod blame;
pub mod chart;
pub mod diff;
mod diffstat;
pub mod discussion;
mod header;
pub mod hit;
pub mod inventory;
pub mod mail_export;
pub mod range_diff;
pub mod record;
pub mod series;
pub mod spreadsheet;
pub mod status;
pub mod thread;
pub mod thread_hits;
mod wrap;
