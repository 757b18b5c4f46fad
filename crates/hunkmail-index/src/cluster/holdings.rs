//! The archive's own index, as the cluster's writer asks about it.

use std::ffi::OsString;

use hunkmail_cluster::{Alias, Error as ClusterError, Holdings, Offer, Stamp};
use hunkmail_engine::{Detail, Handle};
use xxhash_rust::xxh3::xxh3_64;

use crate::disk::table::Cursor;
use crate::embedded::Embedded;
use crate::error::{Error, Result, damaged};
use crate::snapshot::Snapshot;
use crate::stored::entry::Entry;
use crate::stored::rows::{chunk_of, position_of};
use crate::stored::tables::{ENTRIES, REPEATED, UNIT_PATHS};

pub struct Held<'a> {
    index: &'a Embedded,
    snapshot: &'a Snapshot,
}

impl<'a> Held<'a> {
    /// An index of format 1 has nothing to send until `index` has upgraded it.
    pub fn in_index(index: &'a Embedded) -> Result<Held<'a>> {
        match index.snapshot() {
            Some(snapshot) => Ok(Held { index, snapshot }),
            None => Err(Error::NoIndex(index.archive().root().into())),
        }
    }
}

impl Holdings for Held<'_> {
    fn commit(&self) -> u64 {
        self.index.commit()
    }

    fn for_each_stamp(&self, each: &mut dyn FnMut(Stamp)) -> Result<(), ClusterError> {
        let mut entries = self.snapshot.tables.cursor(ENTRIES);
        let mut paths = self.snapshot.tables.cursor(UNIT_PATHS);
        for row in 0..self.snapshot.manifest.rows() {
            let entry = entries.get(row)?;
            if !entry.sightings.is_empty() {
                each(Stamp {
                    id: entry.id,
                    fingerprint: fingerprint(entry, &mut paths)?,
                    place: row,
                    bytes: entry.lead.content.bytes,
                });
            }
        }
        Ok(())
    }

    fn offers(&self, stamps: &[Stamp]) -> Result<Vec<Offer>, ClusterError> {
        let handles: Vec<_> = stamps.iter().map(|at| Handle(at.place.into())).collect();
        let reviewers = self.index.reviewers(&handles).map_err(Error::from)?;
        let mut loader = self.snapshot.loader();
        let mut repeated = self.snapshot.tables.cursor(REPEATED);
        let mut offers = Vec::with_capacity(stamps.len());
        for (&Stamp { place: row, .. }, reviewers) in stamps.iter().zip(reviewers) {
            let mut record = loader.record(row, Detail::Whole)?;
            record.reviewers = reviewers;
            let entry = loader.entry(row)?;
            let sighting = entry.leading_sighting().cloned();
            let sighting = sighting.ok_or_else(|| damaged("a record has no source"))?;
            let mask = repeated.get(chunk_of(row) as u32)?;
            offers.push(Offer {
                record,
                is_repeated: mask.contains(position_of(row)),
                lead: loader.source(&sighting)?,
                derivation: sighting.derivation,
            });
        }
        Ok(offers)
    }

    fn aliases(&self) -> Result<Vec<Alias>, ClusterError> {
        Ok(self.index.archive().aliases().all()?)
    }
}

/// A raw mail, its place and a derivation version determine the content, so that is not loaded.
/// It is a sum, since a new generation may keep the same sightings in another order.
fn fingerprint(entry: &Entry, paths: &mut Cursor<OsString>) -> Result<u64> {
    let mut sum = u64::from(entry.lead.content.bytes);
    for seen in &entry.sightings {
        let place = (paths.get(seen.unit)?, &seen.member, seen.offset);
        let reading = (&seen.list, seen.digest, seen.derivation);
        let bytes = postcard::to_stdvec(&(place, reading)).map_err(damaged)?;
        sum = sum.wrapping_add(xxh3_64(&bytes));
    }
    Ok(sum)
}
