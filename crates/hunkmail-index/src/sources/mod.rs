//! The sources as the index sees them. An *input* is what is read as a whole: one file, or one git
//! folder. `survey` finds the inputs under the paths that `list` keeps. `raw` and `check` go back to
//! them after they were read, to fetch a mail or to compare.

pub mod attachments;
pub mod check;
pub mod list;
pub mod problem;
mod raw;
pub mod survey;
