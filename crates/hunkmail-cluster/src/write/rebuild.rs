//! Builds the next index from the live one, and switches to it.
//!
//! Every document is made again from its copies, so no other writer's sources are needed. Those
//! writers find the write alias gone and wait. One that was in mid-run is copied as still running, so it
//! then asks the new index what has arrived, and sends the rest.

use hunkmail_parse::Id;

use super::bulk::Visible;
use super::edit::{self, EDITED_AT_ONCE, EditAction, Editor, RecordEdit};
use super::indexes::ClusterIndex;
use super::parallel;
use super::recompute::recompute;
use super::report::ClusterEvent;
use crate::error::Result;
use crate::read::pages::{self, LARGEST_PAGE, Pages};
use crate::stored::mapping::{RECORD, TYPE, id_in, of_type, with_any};
use crate::stored::meta::{ALIAS, About, MetaDocument, WRITER};

/// `next` edits an index that does not exist yet.
pub fn rebuild(
    live: &ClusterIndex,
    next: &Editor,
    about: About,
    listener: &mut dyn FnMut(ClusterEvent),
) -> Result<()> {
    live.freeze(&next.target)?;
    if let Err(error) = fill(live, next, about, listener) {
        // If this fails too, the next writer does it.
        let _ = live.thaw(&next.target);
        return Err(error);
    }
    live.switch_to(&next.target)
}

fn fill(
    live: &ClusterIndex,
    next: &Editor,
    about: About,
    listener: &mut dyn FnMut(ClusterEvent),
) -> Result<()> {
    next.target.create()?;
    let view = live.fresh_view()?;
    let mut records = Pages::by_id(&view, of_type(RECORD), &[], LARGEST_PAGE);
    let mut copied = 0;
    while let Some(hits) = records.next()? {
        let ids = hits.iter().map(|hit| id_in(hit.sort.last()));
        let ids = ids.collect::<Result<Vec<_>>>()?;
        let batches: Vec<_> = ids.chunks(EDITED_AT_ONCE).collect();
        let report = |count| {
            copied += count;
            listener(ClusterEvent::Copied(copied));
        };
        parallel::run(&batches, |ids| copy(live, next, ids), report)?;
    }
    // Other writers' pending checks are void, since all facts are worked out again.
    let mut meta_documents = pages::meta_documents(&view, with_any(TYPE, &[WRITER, ALIAS]))?;
    meta_documents.push(MetaDocument::About(about));
    next.target.put(&meta_documents, Visible::AfterRefresh)?;
    listener(ClusterEvent::Recomputing);
    // The write that follows finds the pending checks of any refusals, and reports them.
    recompute(next).map(drop)
}

fn copy(live: &ClusterIndex, next: &Editor, ids: &[Id]) -> Result<u64> {
    let mut edits = Vec::new();
    for current in edit::read(&live.client, &live.index, ids)?
        .into_iter()
        .flatten()
    {
        edits.push(RecordEdit {
            id: current.info.description.id,
            action: EditAction::Put(current.copies, current.info.facts),
        });
    }
    next.fail_on_any(next.apply(&edits)?)?;
    Ok(edits.len() as u64)
}
