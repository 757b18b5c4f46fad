//! Pays a writer's debts: works out the facts around the records that it changed, from all
//! writers' mail, and corrects those that differ.
//!
//! A correction may rest on a view that another writer has overtaken. So it is a debt too, and the
//! rounds go on until one corrects nothing. Whoever writes last around a record therefore checks
//! it afterwards, in a view that has every other write.

use std::sync::Arc;

use hunkmail_engine::stored::reviewers::Replies;
use hunkmail_engine::{Changes, Handle, Records, Relations};
use hunkmail_parse::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::bulk::{self, Item, Visible};
use super::edit::{Action, EDITED_AT_ONCE, Edit, Editor};
use super::report::Refusal;
use super::senders;
use crate::error::{Error, Result};
use crate::read::engine::ClusterEngine;
use crate::read::pages;
use crate::read::view::View;
use crate::stored::card::{Facts, Ties};
use crate::stored::mapping::{WRITERS, all_of, of_type};
use crate::stored::notes::{DEBT, Debt, Note};

/// The relations hold the sketches of so many records and of their relatives in memory.
const RECORDS_AT_ONCE: usize = 8192;
/// Two rounds are usual, and each further one needs another writer in the same threads.
const MAX_ROUNDS: usize = 50;

/// Afterwards all that the writer wrote is visible. Returns the corrections that the cluster
/// refuses, whose debts stay for the next write.
pub fn settle(editor: &Editor) -> Result<Vec<Refusal>> {
    for _ in 0..MAX_ROUNDS {
        let engine = Arc::new(ClusterEngine::new(editor.generation.fresh_view()?, true));
        let mut debts = own_debts(editor, &engine)?.into_iter().peekable();
        let mut corrections = 0;
        let mut refusals = Vec::new();
        while debts.peek().is_some() {
            let mut some = Vec::new();
            let mut records = 0;
            while let Some(debt) = debts.next_if(|_| records < RECORDS_AT_ONCE) {
                records += debt.came.len();
                some.push(debt);
            }
            let edits = wrong_facts(editor.relations, &engine, &some)?;
            corrections += edits.len();
            let batches: Vec<_> = edits.chunks(EDITED_AT_ONCE).collect();
            let note = |refused| refusals.extend(refused);
            senders::run(&batches, |batch| editor.apply(batch), note)?;
            cancel(editor, some)?;
        }
        if corrections == refusals.len() {
            return Ok(refusals);
        }
    }
    let cause = "other writers keep changing the same threads";
    Err(editor.generation.client.unwell(cause.into()))
}

fn own_debts(editor: &Editor, engine: &ClusterEngine) -> Result<Vec<Debt>> {
    let own = all_of(&[of_type(DEBT), json!({"term": {WRITERS: editor.writer}})]);
    let mut debts = Vec::new();
    for note in pages::notes(&engine.view, own)? {
        if let Note::Debt(debt) = note {
            debts.push(debt);
        }
    }
    Ok(debts)
}

fn cancel(editor: &Editor, debts: Vec<Debt>) -> Result<()> {
    let mut items = Vec::new();
    for debt in debts {
        items.push(Item::delete(&Note::Debt(debt).key())?);
    }
    let generation = &editor.generation;
    bulk::send_all(
        &generation.client,
        &generation.door(),
        &items,
        Visible::AfterRefresh,
    )
}

/// How many records, among these and around them, have other facts than their mail gives.
pub fn count_wrong_facts(view: View, relations: &dyn Relations, ids: &[Id]) -> Result<usize> {
    let engine = Arc::new(ClusterEngine::new(view, true));
    let mut wrong = FxHashSet::default();
    for some in ids.chunks(RECORDS_AT_ONCE) {
        let debt = Debt {
            came: some.into(),
            ..Debt::default()
        };
        for edit in wrong_facts(relations, &engine, &[debt])? {
            wrong.insert(edit.id);
        }
    }
    Ok(wrong.len())
}

fn wrong_facts(
    relations: &dyn Relations,
    engine: &Arc<ClusterEngine>,
    debts: &[Debt],
) -> Result<Vec<Edit>> {
    let records = Records::new(engine.clone());
    let ids: Vec<_> = debts.iter().flat_map(|debt| &debt.came).copied().collect();
    let came: Vec<_> = engine.cards_of(&ids)?.into_iter().flatten().collect();
    let came: Vec<_> = came.iter().map(|card| &card.ties).collect();
    let went: Vec<_> = debts.iter().flat_map(|debt| &debt.went).collect();

    let handles: Vec<_> = came.iter().map(|ties| Handle(ties.id.0)).collect();
    let sketches: Vec<_> = went.iter().map(|ties| ties.sketch()).collect();
    let conclusions = relations.standings(&records, &handles, &[], &sketches)?;
    let concluded: Vec<_> = conclusions.iter().map(|one| one.handle).collect();
    let cards = engine.cards(&concluded)?;
    let by_handle: FxHashMap<_, _> = concluded.into_iter().zip(cards).collect();
    let given_by = |reply| Ok::<_, Error>(by_handle[&reply].given.clone());
    let replies = Replies::gather(&conclusions, given_by)?;

    let mut drafts = FxHashMap::default();
    for conclusion in &conclusions {
        let card = &by_handle[&conclusion.handle];
        let mut draft = Draft::of(&card.facts);
        draft.right.set_standing(conclusion.standing);
        draft.right.reviewers = replies.reviewers(conclusion, &card.received);
        drafts.insert(card.ties.id, draft);
    }

    let affecting_keys = |all: &[&Ties]| {
        let keys = all.iter().flat_map(|ties| ties.keys());
        let mut keys: Vec<_> = keys.filter(|key| relations.affects_others(*key)).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    };
    let changes = Changes {
        came: affecting_keys(&came),
        went: affecting_keys(&went),
    };
    let mut repeats: FxHashMap<Id, bool> = came.iter().map(|ties| (ties.id, false)).collect();
    for (id, derived) in relations.derive(&records, &changes)? {
        repeats.insert(id, derived.is_repeated);
    }
    let handles: Vec<_> = repeats.keys().map(|id| Handle(id.0)).collect();
    for card in engine.cards(&handles)? {
        let id = card.ties.id;
        let draft = drafts.entry(id).or_insert_with(|| Draft::of(&card.facts));
        draft.right.is_repeated = repeats[&id];
    }

    let mut edits = Vec::new();
    for (id, Draft { stored, right }) in drafts {
        if stored != right {
            let action = Action::Conclude(right);
            edits.push(Edit { id, action });
        }
    }
    Ok(edits)
}

struct Draft {
    stored: Facts,
    right: Facts,
}

impl Draft {
    fn of(stored: &Facts) -> Draft {
        Draft {
            stored: stored.clone(),
            right: stored.clone(),
        }
    }
}
