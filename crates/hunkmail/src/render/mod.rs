//! Lays results out for people: records, hits, diffs, threads and reports. What to call things is
//! decided in `hunkmail-view`, for the site too. A renderer decides only where it stands and in
//! which look, and hands that to a `Printer`, which keeps text from mail from acting on a terminal.

pub mod blame;
pub mod chart;
pub mod comments;
pub mod diff;
mod diffstat;
pub mod dig;
pub mod discussion;
mod header;
pub mod hit;
pub mod inventory;
pub mod mail_export;
pub mod queue;
pub mod range_diff;
pub mod record;
pub mod series;
pub mod spreadsheet;
pub mod status;
pub mod thread;
pub mod thread_hits;
pub mod vimgrep;
mod wrap;
