//! A whole repository as a stream for `git fast-import`.

mod commits;
mod layout;
mod refs;
mod replayed;
mod report;
mod request;
mod run;
mod stream;

pub use layout::Layout;
pub use report::{ExportReport, LeftOut, Unproven};
pub use request::ExportRequest;
pub use run::export;
