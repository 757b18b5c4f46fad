//! A posting: the mails that were sent as one version of a series.

use std::collections::BTreeMap;

use crate::related::sketch::COVER_LETTER;
use crate::versions::name::VersionName;

/// One version of a series.
#[derive(Clone, Debug)]
pub struct Posting {
    /// 1 where the subjects give none.
    pub version: u32,
    /// If its series has several postings with that number, which of them it is, from 1.
    pub repeat: Option<u32>,
    /// The number of patches that the subjects announce.
    pub total: u32,
    /// Positions among the records, by part number; 0 is the cover letter.
    pub parts: BTreeMap<u32, usize>,
    /// If only some parts were sent again, their numbers. The others are the previous version's.
    pub resent: Vec<u32>,
}

impl Posting {
    /// No other version of its series has this name.
    pub fn name(&self) -> VersionName {
        VersionName {
            number: self.version,
            repeat: self.repeat,
        }
    }

    /// The announced parts that the archive lacks.
    pub fn missing(&self) -> Vec<u32> {
        (1..=self.total)
            .filter(|number| !self.parts.contains_key(number))
            .collect()
    }

    /// Whether the archive has every announced part.
    pub fn is_complete(&self) -> bool {
        (1..=self.total).all(|number| self.parts.contains_key(&number))
    }

    /// Whether it is complete, or has at least one patch if that is allowed.
    pub fn can_be_exported(&self, is_partial_allowed: bool) -> bool {
        self.is_complete() || (is_partial_allowed && self.patches().next().is_some())
    }

    /// The position of the cover letter.
    pub fn cover_letter(&self) -> Option<usize> {
        self.parts.get(&COVER_LETTER).copied()
    }

    /// The positions of the patches, in order.
    pub fn patches(&self) -> impl Iterator<Item = usize> {
        self.parts
            .range(COVER_LETTER + 1..)
            .map(|(_, position)| *position)
    }

    /// The position of the mail that opens it: the first that was sent again, or its first part.
    pub fn opening(&self) -> usize {
        let first = match self.resent.first() {
            Some(number) => self.parts.get(number),
            None => self.parts.values().next(),
        };
        *first.expect("a posting has a part")
    }

    pub(crate) fn is_lone_patch(&self) -> bool {
        self.total == 1 && self.cover_letter().is_none()
    }
}
