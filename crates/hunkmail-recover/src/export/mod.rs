//! A whole repository as a stream for `git fast-import`.

mod checkout;
mod commits;
mod differences;
mod layout;
mod log;
mod messages;
mod place;
mod refs;
mod replayed;
mod report;
mod request;
mod run;
mod stream;

pub use layout::Layout;
pub use report::{ExportReport, LeftOut, Tip, UnknownFolder, Unproven};
pub use request::ExportRequest;
pub use run::export;
