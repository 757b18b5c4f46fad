//! Makes the index of an earlier release fit to answer.
//!
//! A migration copies the old records as they are into a new generation, and works out their terms,
//! keys, threads and states anew. It is what a mere search may do on the user's behalf: it reads no
//! source, changes no id and writes nothing under `data/`. The records count as stale until `index`
//! has read their mail again.

use std::env;
use std::path::{Path, PathBuf};

use crate::derivation::Derivation;
use crate::disk::files;
use crate::disk::generation::{FORMAT, Generation};
use crate::embedded::{EmbeddedIndex, commit_of};
use crate::error::{AtPath, Error, Result};
use crate::folder::layout::ArchiveFolder;
use crate::live;
use crate::lock::WriteLock;
use crate::old::OldGeneration;
use crate::rebuild::carry::carry_all;
use crate::report::{IndexEvent, Reporter};
use crate::snapshot::IndexSnapshot;
use crate::stored::manifest::IndexManifest;
use crate::write::generation::GenerationWriter;

/// The archive's index, migrated first if an earlier release wrote it. Where that cannot be saved
/// in the archive, a temporary copy answers.
pub fn open(
    archive: &ArchiveFolder,
    derivation: Derivation,
    listener: &mut dyn FnMut(IndexEvent),
) -> Result<EmbeddedIndex> {
    match EmbeddedIndex::open(archive, derivation.version) {
        Err(Error::Outdated) => {}
        opened => return opened,
    }
    match migrate(archive, derivation, listener) {
        Ok(_) => {}
        Err(cause @ Error::Io { .. }) => {
            if let Some(old) = outdated(archive, derivation) {
                listener(IndexEvent::MigratingTemporarily(&cause));
                return open_temporary_copy(archive, &old, derivation, listener);
            }
        }
        Err(error) => return Err(error),
    }
    EmbeddedIndex::open(archive, derivation.version)
}

/// Migrates the index in its place, and says whether that was still needed. Of several processes
/// that try at once, one does it and the others wait for it.
pub fn migrate(
    archive: &ArchiveFolder,
    derivation: Derivation,
    listener: &mut dyn FnMut(IndexEvent),
) -> Result<bool> {
    if outdated(archive, derivation).is_none() {
        return Ok(false);
    }
    // A search under `sudo` must not leave an index that its owner cannot write.
    let index = archive.index_folder();
    files::require_own(&index).at(&index)?;
    let lock = WriteLock::take(&index, |holder| {
        let whom = format!("{holder}, which is writing the archive");
        listener(IndexEvent::Waiting(&whom));
        true
    })?;
    migrate_locked(&lock, archive, derivation, listener)
}

pub(crate) fn migrate_locked(
    lock: &WriteLock,
    archive: &ArchiveFolder,
    derivation: Derivation,
    listener: &mut dyn FnMut(IndexEvent),
) -> Result<bool> {
    let Some(old) = outdated(archive, derivation) else {
        return Ok(false);
    };
    listener(IndexEvent::Migrating);
    let index = archive.index_folder();
    lock.tidily(|| copy_into(&index, archive, &old, derivation, listener))?;
    Ok(true)
}

/// The live generation, if it needs migrating. Damage is left for whoever opens it to report.
fn outdated(archive: &ArchiveFolder, derivation: Derivation) -> Option<Generation> {
    let live = live::find(&archive.index_folder()).ok()??;
    if live.format == FORMAT
        && IndexManifest::load(&live.folder).ok()?.derivation >= derivation.version
    {
        return None;
    }
    Some(live)
}

/// The folder is removed as soon as its files are open, so a `serve` that is killed leaves nothing.
fn open_temporary_copy(
    archive: &ArchiveFolder,
    old: &Generation,
    derivation: Derivation,
    listener: &mut dyn FnMut(IndexEvent),
) -> Result<EmbeddedIndex> {
    let commit = commit_of(old);
    let folder = hunkmail_platform::private_temporary_folder()
        .prefix("hunkmail-")
        .tempdir()
        .at(&env::temp_dir())?;
    let generation = copy_into(folder.path(), archive, old, derivation, listener)?;
    Ok(EmbeddedIndex {
        archive: archive.clone(),
        commit,
        snapshot: IndexSnapshot::open(&generation, derivation.version)?,
    })
}

/// Returns the folder of the new generation, which is the live one in `index` from then on.
fn copy_into(
    index: &Path,
    archive: &ArchiveFolder,
    old: &Generation,
    derivation: Derivation,
    listener: &mut dyn FnMut(IndexEvent),
) -> Result<PathBuf> {
    let old = OldGeneration::open(old)?;
    let store = GenerationWriter::for_migration(archive, index, derivation)?;
    let generation = store.generation.clone();
    carry_all(&old, store, &mut Reporter::new(listener))?;
    Ok(generation)
}
