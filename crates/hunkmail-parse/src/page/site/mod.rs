//! The headings of archivers' pages. Each reader knows one layout, and finds in it the subject, the
//! sender, the date and where the mail's own text begins.

pub mod header_block;
pub mod heading;
pub mod hyperkitty;
pub mod lore_thread;
pub mod patchwork;
pub mod pipermail;
pub mod run_on;
pub mod search_results;
