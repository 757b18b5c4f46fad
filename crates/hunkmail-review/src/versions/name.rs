//! The name of one version within its series.
//!
//! A resend keeps its number, and people forget to raise it, so a quarter of all series have a
//! number twice. Those postings are counted behind a dot: `v1`, `v2.1`, `v2.2`, `v3`.

use std::fmt;
use std::str::FromStr;

/// `v2`, or `v2.1` for the first of several postings with that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersionName {
    /// As the subjects give it, and 1 where they give none.
    pub number: u32,
    /// From 1. `None` for the only posting with the number, and where a user left it out.
    pub repeat: Option<u32>,
}

/// The text is no name of a version.
#[derive(Debug, thiserror::Error)]
#[error("write a version as 2, v2 or v2.1, and two of them as in 1..3")]
pub struct BadVersionName;

impl fmt::Display for VersionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.repeat {
            Some(repeat) => write!(f, "v{}.{repeat}", self.number),
            None => write!(f, "v{}", self.number),
        }
    }
}

impl FromStr for VersionName {
    type Err = BadVersionName;

    fn from_str(text: &str) -> Result<VersionName, BadVersionName> {
        let digits = text.trim_start_matches(['v', 'V']);
        let (number, repeat) = match digits.split_once('.') {
            Some((number, repeat)) => (number, Some(repeat.parse().or(Err(BadVersionName))?)),
            None => (digits, None),
        };
        let number = number.parse().or(Err(BadVersionName))?;
        Ok(VersionName { number, repeat })
    }
}
