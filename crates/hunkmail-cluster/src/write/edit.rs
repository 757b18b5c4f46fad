//! Changes records' documents: reads each, changes it, and writes it unless another writer did
//! meanwhile. Doing an edit twice changes nothing, so any doubt is resolved by doing it again.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use hunkmail_engine::Relations;
use hunkmail_parse::Id;

use super::bulk::{self, Item, Outcome, Version, Visible};
use super::generation::Generation;
use super::get::{self, Stored};
use super::report::Refusal;
use crate::error::{Error, Result};
use crate::net::client::{Client, in_halves};
use crate::stored::card::{Card, Facts};
use crate::stored::document::{Document, Head};
use crate::stored::mapping::{BODY, HEAD, SHARES};
use crate::stored::notes::{Debt, Note};
use crate::stored::share::Share;

/// How many records to edit at a time where their sizes are not known.
pub const EDITED_AT_ONCE: usize = 200;

pub struct Edit {
    pub id: Id,
    pub action: Action,
}

pub enum Action {
    /// Adds the shares, in place of those of the same writers. The facts are for a new record.
    Give(Vec<Share>, Facts),
    /// Drops this writer's share.
    Withdraw,
    Conclude(Facts),
}

/// A document as the cluster has it.
pub struct Current {
    version: Version,
    pub card: Card,
    pub shares: Vec<Share>,
}

/// One writer at work on one index.
pub struct Editor<'a> {
    pub generation: Generation,
    pub writer: &'a str,
    pub relations: &'a dyn Relations,
    next_debt: AtomicU64,
}

impl<'a> Editor<'a> {
    pub fn new(generation: Generation, writer: &'a str, relations: &'a dyn Relations) -> Self {
        // A killed run's debts have lower numbers.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Editor {
            generation,
            writer,
            relations,
            next_debt: AtomicU64::new(now.as_micros() as u64),
        }
    }

    /// Returns once the cluster has acknowledged every edit but those that it refuses.
    pub fn apply(&self, edits: &[Edit]) -> Result<Vec<Refusal>> {
        let mut refusals = Vec::new();
        // The debt for all of them may be too large, even if each document is not.
        in_halves(edits, &mut |some| {
            match (self.apply_together(some), some) {
                (Err(error @ Error::TooLarge { .. }), &[Edit { id, .. }]) => {
                    let cause = error.to_string();
                    refusals.push(Refusal { id, cause });
                }
                (refused, _) => refusals.extend(refused?),
            }
            Ok(())
        })?;
        Ok(refusals)
    }

    fn apply_together(&self, edits: &[Edit]) -> Result<Vec<Refusal>> {
        let client = &self.generation.client;
        let mut left: Vec<_> = edits.iter().collect();
        let mut refusals = Vec::new();
        client.patiently(None, || {
            let mut delay = None;
            let outcomes = self.attempt(&left)?;
            left.clear();
            for (edit, outcome) in outcomes {
                match outcome {
                    Outcome::Done => continue,
                    Outcome::Refused(cause) => {
                        refusals.push(Refusal { id: edit.id, cause });
                        continue;
                    }
                    Outcome::TooLarge(bytes) => {
                        let cause = format!("its {} KiB are too large a request", bytes >> 10);
                        refusals.push(Refusal { id: edit.id, cause });
                        continue;
                    }
                    Outcome::Conflict => {
                        delay = Some("other writers keep changing a record".into())
                    }
                    Outcome::Later(cause) => delay = Some(cause),
                }
                left.push(edit);
            }
            delay.map_or(Ok(()), |cause| Err(client.unwell(cause)))
        })?;
        Ok(refusals)
    }

    /// Where no record may be left out.
    pub fn fail_on_any(&self, mut refusals: Vec<Refusal>) -> Result<()> {
        match refusals.pop() {
            None => Ok(()),
            Some(refusal) => Err(Error::Refused {
                cluster: self.generation.client.address().to_string(),
                cause: refusal.to_string(),
            }),
        }
    }

    /// The outcomes of the edits that change something.
    fn attempt<'e>(&self, edits: &[&'e Edit]) -> Result<Vec<(&'e Edit, Outcome)>> {
        let (client, door) = (&self.generation.client, self.generation.door());
        let ids: Vec<_> = edits.iter().map(|edit| edit.id).collect();
        let mut debt = Debt {
            writer: self.writer.into(),
            number: self.next_debt.fetch_add(1, Relaxed),
            came: Vec::new(),
            went: Vec::new(),
        };
        let mut changing = Vec::new();
        let mut items = Vec::new();
        for (edit, current) in edits.iter().zip(read(client, &door, &ids)?) {
            if let Some(item) = self.prepare(edit, current, &mut debt)? {
                changing.push(*edit);
                items.push(item);
            }
        }
        if items.is_empty() {
            return Ok(Vec::new());
        }
        // First the debt, so that a kill never leaves a change whose facts nobody looks at.
        self.generation
            .put(&[Note::Debt(debt)], Visible::AfterRefresh)?;
        let outcomes = bulk::send(
            client,
            &door,
            &Vec::from_iter(&items),
            Visible::AfterRefresh,
        )?;
        Ok(changing.into_iter().zip(outcomes).collect())
    }

    fn prepare(&self, edit: &Edit, old: Option<Current>, debt: &mut Debt) -> Result<Option<Item>> {
        let mut shares = old.as_ref().map_or(Vec::new(), |old| old.shares.clone());
        let mut facts = old.as_ref().map(|old| old.card.facts.clone());
        match &edit.action {
            Action::Give(given, likely) => {
                let is_replaced = |share: &Share| {
                    given
                        .iter()
                        .any(|new| new.origin.writer == share.origin.writer)
                };
                shares.retain(|share| !is_replaced(share));
                shares.extend_from_slice(given);
                shares.sort_by(|a, b| a.origin.writer.cmp(&b.origin.writer));
                facts.get_or_insert_with(|| likely.clone());
            }
            Action::Withdraw => shares.retain(|share| share.origin.writer != self.writer),
            Action::Conclude(concluded) => facts = Some(concluded.clone()),
        }
        let facts = facts.unwrap_or_default();
        let is_unchanged = match &old {
            Some(old) => old.shares == shares && old.card.facts == facts,
            None => shares.is_empty(),
        };
        if is_unchanged {
            return Ok(None);
        }

        let new = Document::new(edit.id, &shares, facts, self.relations)?;
        // The record may stay even if it is to go, since the write may fail.
        debt.came.push(edit.id);
        if let Some(old) = &old
            && new.as_ref().is_none_or(|new| new.ties != old.card.ties)
        {
            debt.went.push(old.card.ties.clone());
        }
        let (key, version) = (edit.id.to_string(), old.map(|old| old.version));
        Item::swap(&key, version, new.as_ref().map(|new| &new.json)).map(Some)
    }
}

/// The documents as they are this instant, in the order of `ids`.
pub fn read(client: &Client, index: &str, ids: &[Id]) -> Result<Vec<Option<Current>>> {
    let keys: Vec<_> = ids.iter().map(Id::to_string).collect();
    let mut documents = Vec::with_capacity(ids.len());
    for stored in get::documents(client, index, &keys, &[HEAD, BODY, SHARES])? {
        documents.push(stored.map(Current::of).transpose()?);
    }
    Ok(documents)
}

impl Current {
    fn of(Stored { version, fields }: Stored) -> Result<Current> {
        let head = Head::in_fields(&fields)?;
        Ok(Current {
            version,
            shares: head.shares(&fields)?,
            card: head.card,
        })
    }
}
