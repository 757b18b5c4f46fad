//! The flags that several commands take, each group with the work that it asks for, so that a flag
//! means the same wherever it is given.

pub mod files;
pub mod format;
pub mod limit;
pub mod query;
pub mod versions;
pub mod writing;
