//! Does a writer's pending checks: works out the facts around the records that it changed, from all
//! writers' mail, and corrects those that differ.
//!
//! A correction may rest on a view that another writer has overtaken. So it needs a check too, and
//! the rounds go on until one corrects nothing. Whoever writes last around a record therefore checks
//! it afterwards, in a view that has every other write.

use std::sync::Arc;

use hunkmail_engine::stored::reviewers::Replies;
use hunkmail_engine::{Changes, Handle, Records, Relations};
use hunkmail_parse::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::bulk::{self, BulkItem, Visible};
use super::edit::{EDITED_AT_ONCE, EditAction, Editor, RecordEdit};
use super::parallel;
use super::report::RefusedRecord;
use crate::error::{Error, Result};
use crate::read::engine::ClusterEngine;
use crate::read::pages;
use crate::read::view::IndexView;
use crate::stored::mapping::{WRITERS, all_of, of_type};
use crate::stored::meta::{MetaDocument, PENDING_CHECK, PendingCheck};
use crate::stored::relations::{DerivedFacts, StoredDescription};

/// The relations hold the sketches of so many records and of their relatives in memory.
const RECORDS_AT_ONCE: usize = 8192;
/// Two rounds are usual, and each further one needs another writer in the same threads.
const MAX_ROUNDS: usize = 50;

/// Afterwards all that the writer wrote is visible. Returns the corrections that the cluster
/// refuses, whose pending checks stay for the next write.
pub fn recompute(editor: &Editor) -> Result<Vec<RefusedRecord>> {
    for _ in 0..MAX_ROUNDS {
        let engine = Arc::new(ClusterEngine::new(editor.target.fresh_view()?));
        let mut checks = own_checks(editor, &engine)?.into_iter().peekable();
        let mut corrections = 0;
        let mut refusals = Vec::new();
        while checks.peek().is_some() {
            let mut some = Vec::new();
            let mut records = 0;
            while let Some(check) = checks.next_if(|_| records < RECORDS_AT_ONCE) {
                records += check.came.len();
                some.push(check);
            }
            let edits = wrong_facts(editor.relations, &engine, &some)?;
            corrections += edits.len();
            let batches: Vec<_> = edits.chunks(EDITED_AT_ONCE).collect();
            let note = |refused| refusals.extend(refused);
            parallel::run(&batches, |batch| editor.apply(batch), note)?;
            cancel(editor, some)?;
        }
        if corrections == refusals.len() {
            return Ok(refusals);
        }
    }
    let cause = "other writers keep changing the same threads";
    Err(editor.target.client.unwell(cause.into()))
}

fn own_checks(editor: &Editor, engine: &ClusterEngine) -> Result<Vec<PendingCheck>> {
    let own = all_of(&[
        of_type(PENDING_CHECK),
        json!({"term": {WRITERS: editor.writer}}),
    ]);
    let mut checks = Vec::new();
    for meta in pages::meta_documents(&engine.view, own)? {
        if let MetaDocument::PendingCheck(check) = meta {
            checks.push(check);
        }
    }
    Ok(checks)
}

fn cancel(editor: &Editor, checks: Vec<PendingCheck>) -> Result<()> {
    let mut items = Vec::new();
    for check in checks {
        items.push(BulkItem::delete(&MetaDocument::PendingCheck(check).key())?);
    }
    let target = &editor.target;
    bulk::send_all(
        &target.client,
        &target.write_alias(),
        &items,
        Visible::AfterRefresh,
    )
}

/// How many records, among these and around them, have other facts than their mail gives.
pub fn count_wrong_facts(view: IndexView, relations: &dyn Relations, ids: &[Id]) -> Result<usize> {
    let engine = Arc::new(ClusterEngine::new(view));
    let mut wrong = FxHashSet::default();
    for some in ids.chunks(RECORDS_AT_ONCE) {
        let check = PendingCheck {
            came: some.into(),
            ..PendingCheck::default()
        };
        for edit in wrong_facts(relations, &engine, &[check])? {
            wrong.insert(edit.id);
        }
    }
    Ok(wrong.len())
}

fn wrong_facts(
    relations: &dyn Relations,
    engine: &Arc<ClusterEngine>,
    checks: &[PendingCheck],
) -> Result<Vec<RecordEdit>> {
    let records = Records::new(engine.clone());
    let ids: Vec<_> = checks
        .iter()
        .flat_map(|check| &check.came)
        .copied()
        .collect();
    let came: Vec<_> = engine.infos_of(&ids)?.into_iter().flatten().collect();
    let came: Vec<_> = came.iter().map(|info| &info.description).collect();
    let went: Vec<_> = checks.iter().flat_map(|check| &check.went).collect();

    let handles: Vec<_> = came
        .iter()
        .map(|description| Handle(description.id.0))
        .collect();
    let sketches: Vec<_> = went
        .iter()
        .map(|description| description.sketch())
        .collect();
    let conclusions = relations.standings(&records, &handles, &[], &sketches)?;
    let concluded: Vec<_> = conclusions.iter().map(|one| one.handle).collect();
    let infos = engine.infos(&concluded)?;
    let by_handle: FxHashMap<_, _> = concluded.into_iter().zip(infos).collect();
    let given_by = |reply| Ok::<_, Error>(by_handle[&reply].given.clone());
    let replies = Replies::gather(&conclusions, given_by)?;

    let mut drafts = FxHashMap::default();
    for conclusion in &conclusions {
        let info = &by_handle[&conclusion.handle];
        let mut draft = FactsBeforeAndAfter::of(&info.facts);
        draft.right.set_standing(conclusion.standing);
        draft.right.reviewers = replies.reviewers(conclusion, &info.received);
        drafts.insert(info.description.id, draft);
    }

    let affecting_keys = |all: &[&StoredDescription]| {
        let keys = all.iter().flat_map(|description| description.keys());
        let mut keys: Vec<_> = keys.filter(|key| relations.affects_others(*key)).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    };
    let changes = Changes {
        came: affecting_keys(&came),
        went: affecting_keys(&went),
    };
    let mut repeats: FxHashMap<Id, bool> = came
        .iter()
        .map(|description| (description.id, false))
        .collect();
    for (id, derived) in relations.derive(&records, &changes)? {
        repeats.insert(id, derived.is_repeated);
    }
    let handles: Vec<_> = repeats.keys().map(|id| Handle(id.0)).collect();
    for info in engine.infos(&handles)? {
        let id = info.description.id;
        let draft = drafts
            .entry(id)
            .or_insert_with(|| FactsBeforeAndAfter::of(&info.facts));
        draft.right.is_repeated = repeats[&id];
    }

    let mut edits = Vec::new();
    for (id, FactsBeforeAndAfter { stored, right }) in drafts {
        if stored != right {
            let action = EditAction::SetFacts(right);
            edits.push(RecordEdit { id, action });
        }
    }
    Ok(edits)
}

struct FactsBeforeAndAfter {
    stored: DerivedFacts,
    right: DerivedFacts,
}

impl FactsBeforeAndAfter {
    fn of(stored: &DerivedFacts) -> FactsBeforeAndAfter {
        FactsBeforeAndAfter {
            stored: stored.clone(),
            right: stored.clone(),
        }
    }
}
