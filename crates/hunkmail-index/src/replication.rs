//! The embedded index as the sender of its records to another engine.

use hunkmail_engine::{
    Alias, Detail, Engine, Error, Handle, RecordFingerprint, ReplicatedRecord, ReplicationSource,
};
use hunkmail_platform::StoredPath;
use xxhash_rust::xxh3::xxh3_64;

use crate::disk::table::TableCursor;
use crate::embedded::EmbeddedIndex;
use crate::error::{Result, damaged};
use crate::stored::entry::RowEntry;
use crate::stored::rows::{RowNumber, chunk_of, position_of};
use crate::stored::tables::{ENTRIES, INPUT_PATHS, REPEATED};

impl ReplicationSource for EmbeddedIndex {
    fn commit(&self) -> u64 {
        self.commit
    }

    fn for_each_fingerprint(&self, each: &mut dyn FnMut(RecordFingerprint)) -> Result<(), Error> {
        let mut entries = self.snapshot.tables.cursor(ENTRIES);
        let mut paths = self.snapshot.tables.cursor(INPUT_PATHS);
        for row in 0..self.snapshot.manifest.rows() {
            let entry = entries.get(row)?;
            if !entry.copies.is_empty() {
                each(RecordFingerprint {
                    id: entry.id,
                    fingerprint: fingerprint(entry, &mut paths)?,
                    handle: Handle(row.into()),
                    bytes: entry.primary.content.bytes,
                });
            }
        }
        Ok(())
    }

    fn records(&self, wanted: &[RecordFingerprint]) -> Result<Vec<ReplicatedRecord>, Error> {
        let handles: Vec<_> = wanted.iter().map(|one| one.handle).collect();
        let mut loader = self.snapshot.loader();
        let mut repeated = self.snapshot.tables.cursor(REPEATED);
        let mut records = Vec::with_capacity(handles.len());
        for (handle, reviewers) in handles.iter().zip(self.reviewers(&handles)?) {
            let row = handle.0 as RowNumber;
            let mut record = loader.record(row, Detail::Whole)?;
            record.reviewers = reviewers;
            let primary = loader.entry(row)?.primary_copy().cloned();
            let primary = primary.ok_or_else(|| damaged("a record has no source"))?;
            let bits = repeated.get(chunk_of(row) as u32)?;
            records.push(ReplicatedRecord {
                record,
                is_repeated: bits.contains(position_of(row)),
                primary: loader.source(&primary)?,
                derivation: primary.derivation,
            });
        }
        Ok(records)
    }

    fn aliases(&self) -> Result<Vec<Alias>, Error> {
        Ok(self.archive.aliases().all()?)
    }
}

/// A raw mail, its place and a derivation version determine the content, so that is not loaded.
/// It is a sum, since a new generation may keep the same copies in another order.
fn fingerprint(entry: &RowEntry, paths: &mut TableCursor<StoredPath>) -> Result<u64> {
    let mut sum = u64::from(entry.primary.content.bytes);
    for copy in &entry.copies {
        let place = (paths.get(copy.input)?, &copy.member, copy.offset);
        let reading = (&copy.list, copy.digest, copy.derivation);
        let bytes = postcard::to_stdvec(&(place, reading)).map_err(damaged)?;
        sum = sum.wrapping_add(xxh3_64(&bytes));
    }
    Ok(sum)
}
