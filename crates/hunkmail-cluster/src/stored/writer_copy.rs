//! What one writer knows of a record. A record exists for as long as it has a copy.

use hunkmail_engine::ReplicatedRecord;
use hunkmail_engine::stored::content::{StoredContent, restore_body, restore_head};
use hunkmail_engine::stored::packing::{pack, unpack};
use hunkmail_engine::stored::primary::{CopyPrecedence, has_garbled_author, mend_author};
use hunkmail_parse::{Id, Record, Source};
use serde::{Deserialize, Serialize};

use super::names::PersonKey;
use super::relations::DerivedFacts;
use crate::error::Result;

/// The facts that the writer's own archive found. They hold unless other writers' mail bears on the
/// record, so most documents are written once.
pub fn likely_facts(local: &ReplicatedRecord) -> DerivedFacts {
    let mut facts = DerivedFacts::default();
    facts.set_standing(local.record.standing.unwrap_or_default());
    facts.is_repeated = local.is_repeated;
    facts.reviewers = PersonKey::all_of(&local.record.reviewers);
    facts.reviewers.sort_unstable();
    facts
}

#[derive(Clone, PartialEq)]
pub struct WriterCopy {
    pub origin: CopyOrigin,
    pub content: Packed,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CopyOrigin {
    pub writer: String,
    pub fingerprint: u64,
    pub derivation: u32,
    pub primary: Source,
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
        let StoredContent { head, body } = StoredContent::of(record)?;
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

impl WriterCopy {
    pub fn new(writer: &str, fingerprint: u64, local: ReplicatedRecord) -> Result<WriterCopy> {
        Ok(WriterCopy {
            content: Packed::of(&local.record)?,
            origin: CopyOrigin {
                writer: writer.into(),
                fingerprint,
                derivation: local.derivation,
                primary: local.primary,
                sources: local.record.sources,
            },
        })
    }
}

/// The one record that some copies make.
pub struct Merged<'a> {
    /// Whole. Its only source is the primary copy's, as when its relations are described.
    pub record: Record,
    pub content: Packed,
    pub primary: &'a CopyOrigin,
    /// In order.
    pub sources: Vec<Source>,
}

impl<'a> Merged<'a> {
    /// By the same rules as the copies in one archive. `None` without copies.
    pub fn of(id: Id, copies: &'a [WriterCopy]) -> Result<Option<Merged<'a>>> {
        let mut ranked = Vec::new();
        for copy in copies {
            let head = restore_head(&copy.content.head)?;
            let rank =
                CopyPrecedence::new(copy.origin.derivation, &head, copy.origin.primary.clone());
            ranked.push((rank, copy, head));
        }
        let Some((_, primary, mut record)) = ranked.into_iter().min_by(|a, b| a.0.cmp(&b.0)) else {
            return Ok(None);
        };
        let mut content = primary.content.clone();
        unpack_body(&content.body, &mut record)?;
        record.id = id;
        record.list = primary.origin.primary.list.clone();
        record.sources = vec![primary.origin.primary.clone()];
        if has_garbled_author(&record) {
            let mut names = Vec::new();
            for copy in copies {
                names.extend(restore_head(&copy.content.head)?.author.name);
            }
            if mend_author(&mut record, names) {
                content = Packed::of(&record)?;
            }
        }
        let all_sources = copies.iter().flat_map(|copy| &copy.origin.sources);
        let mut sources: Vec<_> = all_sources.cloned().collect();
        sources.sort();
        sources.dedup();
        Ok(Some(Merged {
            record,
            content,
            primary: &primary.origin,
            sources,
        }))
    }
}
