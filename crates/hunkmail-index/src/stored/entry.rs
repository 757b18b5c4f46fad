//! A row's entry: which content it shows, and every place where its mail was seen.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::path::Path;

use hunkmail_facts::NoticeState;
use hunkmail_parse::{Id, Source};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::pack::PackAddress;

/// A file's or an inbox's number in the ledger.
pub type InputNumber = u32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowEntry {
    pub id: Id,
    pub primary: PrimaryCopy,
    /// In the order of their places. A removed row has none.
    pub copies: Vec<MailCopy>,
}

impl RowEntry {
    /// Where the copy at the same place is, or else where this one belongs.
    pub fn position_of(&self, copy: &MailCopy) -> Result<usize, usize> {
        self.copies.binary_search_by(|own| own.place_order(copy))
    }

    /// The copy that speaks for all.
    pub fn primary_copy(&self) -> Option<&MailCopy> {
        let in_input = self
            .copies
            .iter()
            .filter(|copy| copy.input == self.primary.input);
        // The primary copy's content is no copy's own if another copy mended its author.
        in_input.min_by_key(|copy| (copy.content != self.primary.content, copy.is_web_page))
    }

    /// The size of the contents that only these former copies had.
    pub fn unused_bytes(&self, dropped: &[MailCopy]) -> u64 {
        let mut unused: BTreeSet<_> = dropped.iter().map(|copy| copy.content).collect();
        for copy in &self.copies {
            unused.remove(&copy.content);
            if unused.is_empty() {
                break;
            }
        }
        unused.iter().map(|content| u64::from(content.bytes)).sum()
    }
}

/// What the row was indexed with. It comes from the one copy that speaks for all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrimaryCopy {
    pub content: PackAddress,
    pub list: Option<String>,
    pub input: InputNumber,
    pub derivation: u32,
}

/// One copy of a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MailCopy {
    pub input: InputNumber,
    pub member: Option<String>,
    pub offset: u64,
    pub is_web_page: bool,
    pub list: Option<String>,
    /// What this copy says. Copies that say the same share one content, and one that differs, by
    /// a Cc line say, has its own. So any copy can become the primary one without its source.
    pub content: PackAddress,
    /// Of that content.
    pub understanding: NoticeState,
    /// Unknown for a copy that was last read under format 1.
    pub digest: Option<MailDigest>,
    /// The derivation version that read it.
    pub derivation: u32,
    /// The pass over its file that last found it.
    pub pass: u32,
}

impl MailCopy {
    /// No pass has this number, so the next sweep drops the copy unless it is found again.
    pub const UNCONFIRMED: u32 = 0;

    fn place_order(&self, other: &MailCopy) -> Ordering {
        (self.input, &self.member, self.offset).cmp(&(other.input, &other.member, other.offset))
    }

    pub fn primary(&self) -> PrimaryCopy {
        PrimaryCopy {
            content: self.content,
            list: self.list.clone(),
            input: self.input,
            derivation: self.derivation,
        }
    }

    pub fn source(&self, input_path: &Path) -> Source {
        let mut source = Source::default();
        source.web_page = self.is_web_page;
        source.path = input_path.into();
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
