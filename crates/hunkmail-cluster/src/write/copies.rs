//! Sends and withdraws one writer's copies, a batch at a time. Both return the records that the
//! cluster refused.

use hunkmail_engine::{RecordFingerprint, ReplicationSource};
use hunkmail_parse::Id;

use super::edit::{EDITED_AT_ONCE, EditAction, Editor, RecordEdit};
use super::parallel;
use super::report::{ClusterEvent, RefusedRecord};
use crate::error::Result;
use crate::stored::writer_copy::{WriterCopy, likely_facts};

/// The content of one batch. Its request is about three times as large.
const BATCH_BYTES: u64 = 3 << 19;
const BATCH_RECORDS: usize = 1000;

pub fn send(
    editor: &Editor,
    local: &dyn ReplicationSource,
    records: &[RecordFingerprint],
    listener: &mut dyn FnMut(ClusterEvent),
) -> Result<Vec<RefusedRecord>> {
    let edits_for = |records: &[RecordFingerprint]| {
        let mut edits = Vec::with_capacity(records.len());
        for (listed, record) in records.iter().zip(local.records(records)?) {
            let facts = likely_facts(&record);
            let copy = WriterCopy::new(editor.writer, listed.fingerprint, record)?;
            let (id, action) = (listed.id, EditAction::Put(vec![copy], facts));
            edits.push(RecordEdit { id, action });
        }
        Ok(edits)
    };
    apply_batches(editor, &in_batches(records), edits_for, listener)
}

pub fn withdraw(
    editor: &Editor,
    ids: &[Id],
    listener: &mut dyn FnMut(ClusterEvent),
) -> Result<Vec<RefusedRecord>> {
    let edits_for = |ids: &[Id]| {
        let mut edits = Vec::with_capacity(ids.len());
        for &id in ids {
            let action = EditAction::Withdraw;
            edits.push(RecordEdit { id, action });
        }
        Ok(edits)
    };
    let batches: Vec<_> = ids.chunks(EDITED_AT_ONCE).collect();
    apply_batches(editor, &batches, edits_for, listener)
}

fn apply_batches<T: Sync>(
    editor: &Editor,
    batches: &[&[T]],
    edits_for: impl Fn(&[T]) -> Result<Vec<RecordEdit>> + Sync,
    listener: &mut dyn FnMut(ClusterEvent),
) -> Result<Vec<RefusedRecord>> {
    let mut refusals = Vec::new();
    parallel::run(
        batches,
        |batch| Ok((batch.len(), editor.apply(&edits_for(batch)?)?)),
        |(edited, refused)| {
            listener(ClusterEvent::Sent((edited - refused.len()) as u64));
            refusals.extend(refused);
        },
    )?;
    Ok(refusals)
}

fn in_batches(mut records: &[RecordFingerprint]) -> Vec<&[RecordFingerprint]> {
    let mut batches = Vec::new();
    while !records.is_empty() {
        let (mut count, mut bytes) = (0, 0);
        while count < records.len().min(BATCH_RECORDS) && bytes < BATCH_BYTES {
            bytes += u64::from(records[count].bytes);
            count += 1;
        }
        let batch;
        (batch, records) = records.split_at(count);
        batches.push(batch);
    }
    batches
}
