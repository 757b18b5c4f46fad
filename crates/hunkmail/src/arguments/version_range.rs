//! The two versions of a series that `--diff` compares.

use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use hunkmail_review::Posting;
use hunkmail_view::label;

use crate::arguments::versions::version_number;
use crate::terminal::messages;

/// `1..3`, `v1..`, `..3` or `3`.
#[derive(Clone, Copy)]
pub struct VersionRange {
    /// `None` for the one before the new.
    old: Option<u32>,
    /// `None` for the latest.
    new: Option<u32>,
}

/// Indexes among the versions.
#[derive(Clone, Copy)]
pub struct Compared {
    pub old: usize,
    pub new: usize,
}

impl FromStr for VersionRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<VersionRange, Self::Err> {
        let end = |text: &str| match text {
            "" => Ok(None),
            _ => version_number(text)
                .map(Some)
                .or(Err("write two version numbers, as in 1..3")),
        };
        let (old, new) = text.split_once("..").unwrap_or(("", text));
        Ok(VersionRange {
            old: end(old)?,
            new: end(new)?,
        })
    }
}

impl VersionRange {
    /// Of the postings that have one number, the last counts, and `2..2` takes the last two.
    pub fn among(self, versions: &[Posting]) -> Result<Compared> {
        let latest = versions.len().saturating_sub(1);
        let new = match self.new {
            Some(number) => last_with(number, versions)?,
            None => latest,
        };
        let old = match self.old {
            Some(number) if number == versions[new].version => {
                last_with(number, &versions[..new]).ok()
            }
            Some(number) => Some(last_with(number, versions)?),
            None => new.checked_sub(1),
        };
        let Some(old) = old else {
            bail!(
                "there is no earlier posting to compare v{} with",
                versions[new].version
            );
        };
        Ok(Compared { old, new })
    }
}

fn last_with(number: u32, versions: &[Posting]) -> Result<usize> {
    let position = versions
        .iter()
        .rposition(|posting| posting.version == number);
    position.ok_or_else(|| {
        let known: Vec<_> = versions
            .iter()
            .map(|known| format!("v{}", known.version))
            .collect();
        anyhow!("the series has no v{number}, only {}", known.join(", "))
    })
}

impl Compared {
    /// Says which they are. A part that the archive lacks would pass for dropped or added.
    pub fn announce(self, versions: &[Posting], is_partial_allowed: bool) -> Result<()> {
        for (side, index) in [("old", self.old), ("new", self.new)] {
            let description = label::posting(&versions[index]);
            if !versions[index].is_complete() && !is_partial_allowed {
                bail!(
                    "{description}; index the missing mail, or compare what there is with --partial"
                );
            }
            messages::note(format!("{side}: {description}"));
        }
        Ok(())
    }
}
