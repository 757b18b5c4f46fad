//! A row's entry: which content it shows, and every place where its mail was seen.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::path::Path;

use hunkmail_facts::Understanding;
use hunkmail_parse::{Id, Source};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::pack::Address;

/// A file's or an inbox's number in the ledger.
pub type UnitNumber = u32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: Id,
    pub lead: Lead,
    /// In the order of their places. A removed row has none.
    pub sightings: Vec<Sighting>,
}

impl Entry {
    /// Where the sighting at the same place is, or else where this one belongs.
    pub fn position_of(&self, sighting: &Sighting) -> Result<usize, usize> {
        self.sightings
            .binary_search_by(|own| own.place_order(sighting))
    }

    /// The copy that speaks for all.
    pub fn leading_sighting(&self) -> Option<&Sighting> {
        let in_unit = self
            .sightings
            .iter()
            .filter(|seen| seen.unit == self.lead.unit);
        // The lead's content is no copy's own if another copy mended its author.
        in_unit.min_by_key(|seen| (seen.content != self.lead.content, seen.is_web_page))
    }

    /// The size of the contents that only these former sightings had.
    pub fn unused_bytes(&self, dropped: &[Sighting]) -> u64 {
        let mut unused: BTreeSet<_> = dropped.iter().map(|sighting| sighting.content).collect();
        for sighting in &self.sightings {
            unused.remove(&sighting.content);
            if unused.is_empty() {
                break;
            }
        }
        unused.iter().map(|content| u64::from(content.bytes)).sum()
    }
}

/// What the row was indexed with. It comes from the one sighting that speaks for all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    pub content: Address,
    pub list: Option<String>,
    pub unit: UnitNumber,
    pub derivation: u32,
}

/// One copy of a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub unit: UnitNumber,
    pub member: Option<String>,
    pub offset: u64,
    pub is_web_page: bool,
    pub list: Option<String>,
    /// What this copy says. Copies that say the same share one content, and one that differs, by
    /// a Cc line say, has its own. So any copy can take the lead without its source.
    pub content: Address,
    /// Of that content.
    pub understanding: Understanding,
    /// Unknown for a copy that was last read under format 1.
    pub digest: Option<MailDigest>,
    /// The derivation version that read it.
    pub derivation: u32,
    /// The pass over its file that last found it.
    pub pass: u32,
}

impl Sighting {
    /// No pass has this number, so the next sweep drops the sighting unless it is found again.
    pub const DOUBTED: u32 = 0;

    fn place_order(&self, other: &Sighting) -> Ordering {
        (self.unit, &self.member, self.offset).cmp(&(other.unit, &other.member, other.offset))
    }

    pub fn lead(&self) -> Lead {
        Lead {
            content: self.content,
            list: self.list.clone(),
            unit: self.unit,
            derivation: self.derivation,
        }
    }

    pub fn source(&self, unit_path: &Path) -> Source {
        let mut source = Source::default();
        source.web_page = self.is_web_page;
        source.path = unit_path.into();
        source.member = self.member.clone();
        source.offset = self.offset;
        source.list = self.list.clone();
        source
    }
}

/// A hash of a raw mail. Unlike an id, it does not depend on the parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MailDigest(pub [u8; 8]);

impl MailDigest {
    /// The last mail of an mbox may gain a blank line when another is appended.
    pub fn of(raw: &[u8]) -> MailDigest {
        MailDigest(xxh3_64(raw.trim_ascii_end()).to_le_bytes())
    }
}
