//! Where a raw mail lies, precisely enough to fetch it again.

use std::path::{Path, PathBuf};

/// Where a mail was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file or repository.
    pub path: PathBuf,
    /// The name inside a tar or zip file, the blob in an inbox, or `BRANCH:HASH` in a repository.
    pub member: Option<String>,
    /// The mail's first byte, after unpacking.
    pub offset: u64,
}

impl Place {
    pub(crate) fn of_member(path: &Path, member: &str) -> Place {
        Place {
            path: path.into(),
            member: Some(member.into()),
            offset: 0,
        }
    }
}
