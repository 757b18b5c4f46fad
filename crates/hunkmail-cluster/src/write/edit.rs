//! Changes records' documents: reads each, changes it, and writes it unless another writer did
//! meanwhile. Doing an edit twice changes nothing, so any doubt is resolved by doing it again.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use hunkmail_parse::Id;
use hunkmail_query::engine::Relations;
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::bulk::{self, Item, Outcome, Version, Visible};
use super::generation::Generation;
use super::report::Refusal;
use crate::error::{Error, Result, damaged};
use crate::net::client::{Client, Request};
use crate::net::fault::Fault;
use crate::net::reply::Fields;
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

    /// The same, where no record may be left out.
    pub fn apply_all(&self, edits: &[Edit]) -> Result<()> {
        match self.apply(edits)?.pop() {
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

/// The documents as they are this instant, refreshed or not, in the order of `ids`.
pub fn read(client: &Client, index: &str, ids: &[Id]) -> Result<Vec<Option<Current>>> {
    #[derive(Deserialize)]
    struct Reply {
        docs: Vec<Got>,
    }
    let keys: Vec<_> = ids.iter().map(Id::to_string).collect();
    let path = format!("{index}/_mget?preference=_primary&stored_fields={HEAD},{BODY},{SHARES}");
    let request = Request::json(Method::POST, path, &json!({"ids": keys}));
    client.patiently(None, || {
        let reply = client.ask_once::<Reply>(&request)?;
        let docs = reply.map_err(|fault| client.refusal(&fault))?.docs;
        if docs.len() != ids.len() {
            return Err(client.unwell("a reply lacks documents".into()));
        }
        docs.into_iter().map(|got| got.current(client)).collect()
    })
}

#[derive(Deserialize)]
struct Got {
    found: Option<bool>,
    error: Option<Value>,
    #[serde(rename = "_seq_no")]
    sequence: Option<u64>,
    #[serde(rename = "_primary_term")]
    primary_term: Option<u64>,
    #[serde(default)]
    fields: Fields,
}

impl Got {
    /// A document whose shard is away has an error, and must not be taken for absent.
    fn current(self, client: &Client) -> Result<Option<Current>> {
        if let Some(error) = &self.error {
            let fault = Fault::new(500, error);
            if fault.has("index_not_found_exception") {
                return Err(Error::Replaced);
            }
            return Err(client.unwell(fault.describe()));
        }
        match (self.found, self.sequence, self.primary_term) {
            (Some(false), ..) => Ok(None),
            (Some(true), Some(sequence), Some(primary_term)) => {
                let head = Head::in_fields(&self.fields)?;
                Ok(Some(Current {
                    version: Version {
                        sequence,
                        primary_term,
                    },
                    shares: head.shares(&self.fields)?,
                    card: head.card,
                }))
            }
            _ => Err(damaged("a document has no version")),
        }
    }
}
