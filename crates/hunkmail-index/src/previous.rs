//! The index that a write begins with, and how far it is verified first.
//!
//! A write reads little of the index, so it would not notice damage that searches run into. Reading
//! all of a large one takes too long for every run. So that is done once a day, and whenever
//! something else has written to its files.

use crate::disk::generation::{self, FORMAT};
use crate::error::Result;
use crate::folder::layout::ArchiveFolder;
use crate::live;
use crate::old::OldGeneration;
use crate::snapshot::IndexSnapshot;

/// Up to this size, an index is verified by every run.
const SMALL_BYTES: u64 = 16 << 20;

pub struct Previous {
    pub generation: OldGeneration,
    /// `None` if it is damaged or of an earlier format, so that no write can go on from it.
    pub snapshot: Option<IndexSnapshot>,
    /// Whether all its checksums have just been verified.
    pub is_verified: bool,
}

#[derive(PartialEq)]
pub enum Verification {
    IfDue,
    Always,
}

impl Previous {
    /// Fails if it is found to be damaged, or a later derivation version made it.
    pub fn open(
        archive: &ArchiveFolder,
        derivation: u32,
        verification: Verification,
    ) -> Result<Option<Previous>> {
        let Some(live) = live::find(&archive.index_folder())? else {
            return Ok(None);
        };
        if live.format != FORMAT {
            let generation = OldGeneration::open(&live)?;
            generation.verify()?;
            return Ok(Some(Previous {
                generation,
                snapshot: None,
                is_verified: true,
            }));
        }
        let snapshot = IndexSnapshot::open(&live.folder, derivation)?;
        let is_verified = verification == Verification::Always
            || snapshot.bytes_on_disk() <= SMALL_BYTES
            || !live::is_trusted(&live.folder);
        if is_verified {
            verify(&snapshot)?;
        }
        Ok(Some(Previous {
            generation: OldGeneration::open(&live)?,
            snapshot: Some(snapshot),
            is_verified,
        }))
    }

    /// What is left of one that cannot be opened or verified.
    pub fn salvage(archive: &ArchiveFolder) -> Result<Option<Previous>> {
        let Some(generation) = live::find_despite_damage(&archive.index_folder())? else {
            return Ok(None);
        };
        Ok(Some(Previous {
            generation: OldGeneration::salvage(&generation, archive.root())?,
            snapshot: None,
            is_verified: false,
        }))
    }
}

pub fn verify(snapshot: &IndexSnapshot) -> Result<()> {
    snapshot.verify()?;
    // Writing `CURRENT` notes the time, and brings that file back if it was gone.
    if !live::is_trusted(&snapshot.generation) {
        generation::publish(&snapshot.generation)?;
    }
    Ok(())
}
