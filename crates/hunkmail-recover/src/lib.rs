//! Files and their history: what `log`, `cat`, `blame` and `export` answer.
//!
//! A commit list is often the only copy of a repository, so this crate rebuilds one from its
//! records, and says how far each file can be trusted. Each folder builds on those above it:
//!
//! | Folder | Its job |
//! |---|---|
//! | `search` | Finds the commits of one repository, or of one path |
//! | `timeline` | Puts them in order, and marks where some are missing |
//! | `versions` | Works out which version of a file each change starts from |
//! | `content` | Applies one change to one file's bytes |
//! | `replay` | Applies all changes in order, and assesses each result |
//! | `log`, `file`, `export` | The answers. `file` asks git instead, if the repository is at hand. |
//!
//! Only `replay` loads hunks. The crate is internal to hunkmail, and its API may change in any
//! release.

mod content;
mod error;
mod export;
mod file;
mod log;
mod paths;
mod replay;
mod search;
mod timeline;
mod versions;

pub use error::Error;
pub use export::{
    DoubtfulPath, ExportReport, ExportRequest, FilesAtTip, LeftOutFile, SubversionLayout, export,
};
pub use file::{
    BlameOrigin, BlamedChange, FileRequest, Passage, RecoveredFile, RecoveredLine, TimelineCache,
    recover_file,
};
pub use log::{FileLog, LogRequest, file_log};
pub use replay::assessment::{Certainty, Strictness};
pub use search::commits::repository_of;
pub use timeline::cause::{Flaw, FlawInCommit};
