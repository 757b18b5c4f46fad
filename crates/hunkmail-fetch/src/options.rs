//! What the user decides about a fetch.

use std::str::FromStr;
use std::time::Duration;

use crate::month::Month;

/// How one mirror is updated.
#[derive(Clone, Copy)]
pub struct FetchOptions {
    /// `None` leaves it as the mirror has it.
    pub since: Option<Since>,
    /// What becomes of mail that the server no longer has.
    pub removals: Removals,
    /// Whether to wait for another fetch of the same mirror, or fail.
    pub waits: bool,
    /// Bounds on each download.
    pub limits: DownloadLimits,
}

/// Where a mirror begins, in this update and in later ones.
#[derive(Clone, Copy, Debug)]
pub enum Since {
    /// With the archive itself.
    All,
    /// Earlier months are left out.
    Month(Month),
}

/// What becomes of mail that the server no longer has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Removals {
    /// The mirror keeps it.
    Refuse,
    /// The mirror drops it too.
    Accept,
}

/// Bounds on one download.
#[derive(Clone, Copy)]
pub struct DownloadLimits {
    /// How long the server may send nothing.
    pub silence: Duration,
    /// How long all of it may take.
    pub duration: Duration,
    /// How large it may be, packed or unpacked.
    pub bytes: u64,
}

impl Since {
    pub(crate) fn month(self) -> Option<Month> {
        match self {
            Since::All => None,
            Since::Month(month) => Some(month),
        }
    }
}

impl FromStr for Since {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Since, Self::Err> {
        match text {
            "all" => Ok(Since::All),
            _ => text.parse().map(Since::Month),
        }
    }
}
