//! What one writer knows of a record. A record exists for as long as it has a share.

use hunkmail_engine::stored::content::{Content, restore_body, restore_head};
use hunkmail_engine::stored::lead::{Precedence, has_garbled_author, mend_author};
use hunkmail_engine::stored::packing::{pack, unpack};
use hunkmail_parse::{Id, Record, Source};
use serde::{Deserialize, Serialize};

use super::card::Facts;
use super::names::Someone;
use crate::error::Result;

/// A record as a writer's own archive has it.
pub struct Offer {
    /// Whole, with its sources, standing and reviewers.
    pub record: Record,
    /// Another record there may announce the same commit.
    pub is_repeated: bool,
    /// The source of the copy that it shows.
    pub lead: Source,
    /// The derivation version that read that copy.
    pub derivation: u32,
}

impl Offer {
    /// They hold unless other writers' mail bears on the record, so most documents are written once.
    pub(crate) fn likely_facts(&self) -> Facts {
        let mut facts = Facts::default();
        facts.set_standing(self.record.standing.unwrap_or_default());
        facts.is_repeated = self.is_repeated;
        facts.reviewers = Someone::all_of(&self.record.reviewers);
        facts.reviewers.sort_unstable();
        facts
    }
}

#[derive(Clone, PartialEq)]
pub struct Share {
    pub origin: Origin,
    pub content: Packed,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub writer: String,
    pub fingerprint: u64,
    pub derivation: u32,
    pub lead: Source,
    pub sources: Vec<Source>,
}

/// A record's content, with the body compressed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Packed {
    pub head: Vec<u8>,
    pub body: Vec<u8>,
}

impl Packed {
    fn of(record: &Record) -> Result<Packed> {
        let Content { head, body } = Content::of(record)?;
        let body = pack(&body)?;
        Ok(Packed { head, body })
    }
}

/// Completes a record that has only its head.
pub fn unpack_body(packed: &[u8], record: &mut Record) -> Result<()> {
    let mut body = Vec::new();
    unpack(packed, &mut body)?;
    Ok(restore_body(&body, record)?)
}

impl Share {
    pub fn new(writer: &str, fingerprint: u64, offer: Offer) -> Result<Share> {
        Ok(Share {
            content: Packed::of(&offer.record)?,
            origin: Origin {
                writer: writer.into(),
                fingerprint,
                derivation: offer.derivation,
                lead: offer.lead,
                sources: offer.record.sources,
            },
        })
    }
}

/// The one record that some shares make.
pub struct Merged<'a> {
    /// Whole. Its only source is the lead's, as when its relations are described.
    pub record: Record,
    pub content: Packed,
    pub lead: &'a Origin,
    /// In order.
    pub sources: Vec<Source>,
}

impl<'a> Merged<'a> {
    /// By the same rules as the copies in one archive. `None` without shares.
    pub fn of(id: Id, shares: &'a [Share]) -> Result<Option<Merged<'a>>> {
        let mut ranked = Vec::new();
        for share in shares {
            let head = restore_head(&share.content.head)?;
            let rank = Precedence::new(share.origin.derivation, &head, share.origin.lead.clone());
            ranked.push((rank, share, head));
        }
        let Some((_, lead, mut record)) = ranked.into_iter().min_by(|a, b| a.0.cmp(&b.0)) else {
            return Ok(None);
        };
        let mut content = lead.content.clone();
        unpack_body(&content.body, &mut record)?;
        record.id = id;
        record.list = lead.origin.lead.list.clone();
        record.sources = vec![lead.origin.lead.clone()];
        if has_garbled_author(&record) {
            let mut names = Vec::new();
            for share in shares {
                names.extend(restore_head(&share.content.head)?.author.name);
            }
            if mend_author(&mut record, names) {
                content = Packed::of(&record)?;
            }
        }
        let all_sources = shares.iter().flat_map(|share| &share.origin.sources);
        let mut sources: Vec<_> = all_sources.cloned().collect();
        sources.sort();
        sources.dedup();
        Ok(Some(Merged {
            record,
            content,
            lead: &lead.origin,
            sources,
        }))
    }
}
