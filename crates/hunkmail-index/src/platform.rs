//! Every call that depends on the operating system: reads and writes at an offset, a file's times,
//! and who may read it.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

pub use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

const GROUP_BITS: u32 = 0o070;
const OTHER_BITS: u32 = 0o007;
/// For the group and for others.
const READ_BITS: u32 = 0o044;
const ENTER_BITS: u32 = 0o011;
const INPUT_OUTPUT_ERROR: i32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment {
    seconds: i64,
    nanoseconds: i64,
}

pub fn modified(metadata: &Metadata) -> Moment {
    Moment {
        seconds: metadata.mtime(),
        nanoseconds: metadata.mtime_nsec(),
    }
}

/// Unlike the time of modification, no tool can set this back.
pub fn changed(metadata: &Metadata) -> Moment {
    Moment {
        seconds: metadata.ctime(),
        nanoseconds: metadata.ctime_nsec(),
    }
}

/// `None` on a file system that does not keep it.
pub fn created(metadata: &Metadata) -> Option<Moment> {
    let time = metadata.created().ok()?;
    let since_1970 = time.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(Moment {
        seconds: since_1970.as_secs() as i64,
        nanoseconds: since_1970.subsec_nanos().into(),
    })
}

pub fn have_same_owner(a: &Metadata, b: &Metadata) -> bool {
    a.uid() == b.uid()
}

/// Whether the disk itself could not give the bytes.
pub fn is_bad_sector(error: &io::Error) -> bool {
    error.raw_os_error() == Some(INPUT_OUTPUT_ERROR)
}

/// What the system gives any new file, which a temporary one does not get by itself.
pub fn for_new_file() -> Permissions {
    Permissions::from_mode(0o666)
}

pub fn for_new_folder() -> Permissions {
    Permissions::from_mode(0o777)
}

pub fn for_private_folder() -> Permissions {
    Permissions::from_mode(0o700)
}

/// Who has access to something, beside its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub group: bool,
    pub others: bool,
}

impl Access {
    pub const NOBODY: Access = Access {
        group: false,
        others: false,
    };
    pub const EVERYONE: Access = Access {
        group: true,
        others: true,
    };

    /// Who may read the file, or enter the folder. The group that is meant is that of `reference`.
    pub fn to(metadata: &Metadata, reference: &Metadata) -> Access {
        let needed = if metadata.is_dir() {
            ENTER_BITS
        } else {
            READ_BITS
        };
        let bits = metadata.mode() & needed;
        let others = bits & OTHER_BITS != 0;
        let is_same_group = metadata.gid() == reference.gid();
        Access {
            group: others || (is_same_group && bits & GROUP_BITS != 0),
            others,
        }
    }

    /// Those who have both.
    pub fn and(self, other: Access) -> Access {
        Access {
            group: self.group && other.group,
            others: self.others && other.others,
        }
    }

    fn bits(self) -> u32 {
        let group = if self.group { GROUP_BITS } else { 0 };
        let others = if self.others { OTHER_BITS } else { 0 };
        group | others
    }
}

/// Lets the `invited` read the file or folder, and shuts out whoever else is not `allowed`. Says
/// whether anyone was shut out.
pub fn set_access(path: &Path, allowed: Access, invited: Access) -> io::Result<bool> {
    let metadata = path.metadata()?;
    let old = metadata.mode();
    let shut = (GROUP_BITS | OTHER_BITS) & !allowed.bits() & !invited.bits();
    let opened = if metadata.is_dir() {
        READ_BITS | ENTER_BITS
    } else {
        READ_BITS
    };
    let new = (old & !shut) | (opened & invited.bits());
    // Only the owner may even try.
    if new != old {
        fs::set_permissions(path, Permissions::from_mode(new))?;
    }
    Ok(old & shut != 0)
}
