//! Changes records' documents: reads each, changes it, and writes it unless another writer did
//! meanwhile. Doing an edit twice changes nothing, so any doubt is resolved by doing it again.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use hunkmail_engine::Relations;
use hunkmail_parse::Id;

use super::bulk::{self, BulkItem, DocumentVersion, ItemOutcome, Visible};
use super::get::{self, FetchedDocument};
use super::indexes::ClusterIndex;
use super::report::RefusedRecord;
use crate::error::{Error, Result};
use crate::net::client::{Client, in_halves};
use crate::stored::document::{Document, StoredHead};
use crate::stored::mapping::{BODY, COPIES, HEAD};
use crate::stored::meta::{MetaDocument, PendingCheck};
use crate::stored::relations::{DerivedFacts, RelationInfo};
use crate::stored::writer_copy::WriterCopy;

/// How many records to edit at a time where their sizes are not known.
pub const EDITED_AT_ONCE: usize = 200;

pub struct RecordEdit {
    pub id: Id,
    pub action: EditAction,
}

pub enum EditAction {
    /// Adds the copies, in place of those of the same writers. The facts are for a new record.
    Put(Vec<WriterCopy>, DerivedFacts),
    /// Drops this writer's copy.
    Withdraw,
    SetFacts(DerivedFacts),
}

/// A document as the cluster has it.
pub struct CurrentDocument {
    version: DocumentVersion,
    pub info: RelationInfo,
    pub copies: Vec<WriterCopy>,
}

/// One writer at work on one index.
pub struct Editor<'a> {
    pub target: ClusterIndex,
    pub writer: &'a str,
    pub relations: &'a dyn Relations,
    next_check: AtomicU64,
}

impl<'a> Editor<'a> {
    pub fn new(target: ClusterIndex, writer: &'a str, relations: &'a dyn Relations) -> Self {
        // A killed run's pending checks have lower numbers.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Editor {
            target,
            writer,
            relations,
            next_check: AtomicU64::new(now.as_micros() as u64),
        }
    }

    /// Returns once the cluster has acknowledged every edit but those that it refuses.
    pub fn apply(&self, edits: &[RecordEdit]) -> Result<Vec<RefusedRecord>> {
        let mut refusals = Vec::new();
        // The pending check for all of them may be too large, even if each document is not.
        in_halves(edits, &mut |some| {
            match (self.apply_together(some), some) {
                (Err(error @ Error::TooLarge { .. }), &[RecordEdit { id, .. }]) => {
                    let cause = error.to_string();
                    refusals.push(RefusedRecord { id, cause });
                }
                (refused, _) => refusals.extend(refused?),
            }
            Ok(())
        })?;
        Ok(refusals)
    }

    fn apply_together(&self, edits: &[RecordEdit]) -> Result<Vec<RefusedRecord>> {
        let client = &self.target.client;
        let mut left: Vec<_> = edits.iter().collect();
        let mut refusals = Vec::new();
        client.with_retries(None, || {
            let mut delay = None;
            let outcomes = self.attempt(&left)?;
            left.clear();
            for (edit, outcome) in outcomes {
                match outcome {
                    ItemOutcome::Done => continue,
                    ItemOutcome::Refused(cause) => {
                        refusals.push(RefusedRecord { id: edit.id, cause });
                        continue;
                    }
                    ItemOutcome::TooLarge(bytes) => {
                        let cause = format!("its {} KiB are too large a request", bytes >> 10);
                        refusals.push(RefusedRecord { id: edit.id, cause });
                        continue;
                    }
                    ItemOutcome::Conflict => {
                        delay = Some("other writers keep changing a record".into())
                    }
                    ItemOutcome::Later(cause) => delay = Some(cause),
                }
                left.push(edit);
            }
            delay.map_or(Ok(()), |cause| Err(client.unwell(cause)))
        })?;
        Ok(refusals)
    }

    /// Where no record may be left out.
    pub fn fail_on_any(&self, mut refusals: Vec<RefusedRecord>) -> Result<()> {
        match refusals.pop() {
            None => Ok(()),
            Some(refusal) => Err(Error::Refused {
                cluster: self.target.client.address().to_string(),
                cause: refusal.to_string(),
            }),
        }
    }

    /// The outcomes of the edits that change something.
    fn attempt<'e>(&self, edits: &[&'e RecordEdit]) -> Result<Vec<(&'e RecordEdit, ItemOutcome)>> {
        let (client, write_alias) = (&self.target.client, self.target.write_alias());
        let ids: Vec<_> = edits.iter().map(|edit| edit.id).collect();
        let mut check = PendingCheck {
            writer: self.writer.into(),
            number: self.next_check.fetch_add(1, Relaxed),
            came: Vec::new(),
            went: Vec::new(),
        };
        let mut changing = Vec::new();
        let mut items = Vec::new();
        for (edit, current) in edits.iter().zip(read(client, &write_alias, &ids)?) {
            if let Some(item) = self.prepare(edit, current, &mut check)? {
                changing.push(*edit);
                items.push(item);
            }
        }
        if items.is_empty() {
            return Ok(Vec::new());
        }
        // First the pending check, so that a kill never leaves a change whose facts nobody looks at.
        self.target
            .put(&[MetaDocument::PendingCheck(check)], Visible::AfterRefresh)?;
        let outcomes = bulk::send(
            client,
            &write_alias,
            &Vec::from_iter(&items),
            Visible::AfterRefresh,
        )?;
        Ok(changing.into_iter().zip(outcomes).collect())
    }

    fn prepare(
        &self,
        edit: &RecordEdit,
        old: Option<CurrentDocument>,
        check: &mut PendingCheck,
    ) -> Result<Option<BulkItem>> {
        let mut copies = old.as_ref().map_or(Vec::new(), |old| old.copies.clone());
        let mut facts = old.as_ref().map(|old| old.info.facts.clone());
        match &edit.action {
            EditAction::Put(given, likely) => {
                let is_replaced = |copy: &WriterCopy| {
                    given
                        .iter()
                        .any(|new| new.origin.writer == copy.origin.writer)
                };
                copies.retain(|copy| !is_replaced(copy));
                copies.extend_from_slice(given);
                copies.sort_by(|a, b| a.origin.writer.cmp(&b.origin.writer));
                facts.get_or_insert_with(|| likely.clone());
            }
            EditAction::Withdraw => copies.retain(|copy| copy.origin.writer != self.writer),
            EditAction::SetFacts(concluded) => facts = Some(concluded.clone()),
        }
        let facts = facts.unwrap_or_default();
        let is_unchanged = match &old {
            Some(old) => old.copies == copies && old.info.facts == facts,
            None => copies.is_empty(),
        };
        if is_unchanged {
            return Ok(None);
        }

        let new = Document::new(edit.id, &copies, facts, self.relations)?;
        // The record may stay even if it is to go, since the write may fail.
        check.came.push(edit.id);
        if let Some(old) = &old
            && new
                .as_ref()
                .is_none_or(|new| new.description != old.info.description)
        {
            check.went.push(old.info.description.clone());
        }
        let (key, version) = (edit.id.to_string(), old.map(|old| old.version));
        BulkItem::swap(&key, version, new.as_ref().map(|new| &new.json)).map(Some)
    }
}

/// The documents as they are this instant, in the order of `ids`.
pub fn read(client: &Client, index: &str, ids: &[Id]) -> Result<Vec<Option<CurrentDocument>>> {
    let keys: Vec<_> = ids.iter().map(Id::to_string).collect();
    let mut documents = Vec::with_capacity(ids.len());
    for stored in get::documents(client, index, &keys, &[HEAD, BODY, COPIES])? {
        documents.push(stored.map(CurrentDocument::of).transpose()?);
    }
    Ok(documents)
}

impl CurrentDocument {
    fn of(FetchedDocument { version, fields }: FetchedDocument) -> Result<CurrentDocument> {
        let head = StoredHead::in_fields(&fields)?;
        Ok(CurrentDocument {
            version,
            copies: head.copies(&fields)?,
            info: head.info,
        })
    }
}
