//! One model of a repository, built from its notices, and what `log`, `cat`, `blame` and `export`
//! ask of it.
//!
//! The heads of the records say what happened to which path: `timeline` orders the commits, `trees`
//! moves the paths, and `versions` says which version each change starts from. Only `replay` loads
//! hunks: `content` applies them, and `hindsight` takes back what they refute. For a guess, `survey`
//! replays everything once before, and gathers `clues`.

mod cause;
mod choice;
mod clues;
mod content;
mod export;
mod file;
mod gather;
mod hidden_copies;
mod hindsight;
mod locate;
mod log;
mod mailed;
mod memory;
mod paths;
mod recovered;
mod replay;
mod standard;
mod survey;
mod system;
mod timeline;
mod trail;
mod tree;
mod trees;
mod verdict;
mod versions;

pub use cause::{Cause, Flaw};
pub use choice::{Choice, repository_of, target_of};
pub use export::{
    ExportReport, ExportRequest, Layout, LeftOut, Tip, UnknownFolder, Unproven, export,
};
pub use file::{FileRequest, recover_file};
pub use log::{FileLog, LogRequest, file_log};
pub use memory::TimelineMemory;
pub use recovered::{Passage, RecoveredFile, RecoveredLine, Source};
pub use standard::Standard;
pub use verdict::Certainty;
