//! The commands that write: each changes the archive's own index, and then sends what changed to
//! its cluster, if it has one.

use std::path::{Path, PathBuf};

use hunkmail_cluster::WriteScope;
use hunkmail_index::{
    Error as IndexError, IndexEvent, IndexSummary, IndexWriter, RepositorySettings, migration,
};

use crate::archive::Archive;
use crate::error::Result;
use crate::sender::{ClusterSender, cluster_writer};

/// The right to write to an archive. The system takes it back if the process dies.
pub struct ArchiveWriter {
    archive: Archive,
    own: IndexWriter,
    /// Whether it waits for a cluster that is busy.
    pub waits_for_cluster: bool,
}

impl ArchiveWriter {
    /// Takes the write lock. If another writer has it, `should_wait` is told who, and decides.
    pub fn lock(
        archive: &Archive,
        should_wait: impl FnOnce(&str) -> bool,
    ) -> Result<ArchiveWriter> {
        Ok(ArchiveWriter {
            archive: archive.clone(),
            own: IndexWriter::lock(archive, archive.derivation, should_wait)?,
            waits_for_cluster: true,
        })
    }

    /// Sets which commits the next [`ArchiveWriter::index`] reads of the repositories among the paths.
    pub fn choose_commits(&self, paths: &[PathBuf], chosen: &RepositorySettings) -> Result<()> {
        Ok(self.own.choose_commits(paths, chosen)?)
    }

    /// Adds the paths as sources, and indexes what has changed in all sources.
    pub fn index(
        &self,
        paths: &[PathBuf],
        listener: &mut dyn FnMut(IndexEvent),
    ) -> Result<IndexSummary> {
        let sender = self.sender()?;
        let summary = self.own.index(paths, listener)?;
        sender.send(WriteScope::Changes, summary, listener)
    }

    /// Takes paths off the source list, and drops the records that only they had.
    pub fn forget(
        &self,
        paths: &[PathBuf],
        listener: &mut dyn FnMut(IndexEvent),
    ) -> Result<IndexSummary> {
        let sender = self.sender()?;
        let forgotten = self.own.forget(paths, listener)?;
        let summary = sender.send(WriteScope::Changes, forgotten.summary, listener)?;
        self.own.unlist(forgotten)?;
        Ok(summary)
    }

    /// Builds a fresh index beside the live one, then switches to it.
    pub fn reindex(&self, listener: &mut dyn FnMut(IndexEvent)) -> Result<IndexSummary> {
        let sender = self.sender()?;
        let summary = self.own.reindex(listener)?;
        sender.send(WriteScope::Rebuild, summary, listener)
    }

    /// Indexes a mail that was stored under this lock, even if the cluster is down.
    pub fn index_delivery(
        &self,
        mail: &Path,
        listener: &mut dyn FnMut(IndexEvent),
    ) -> Result<IndexSummary> {
        let summary = self.own.index_delivery(mail, listener)?;
        self.sender()?.send(WriteScope::Changes, summary, listener)
    }

    /// A cluster that is down fails the write here, before any long work.
    fn sender(&self) -> Result<ClusterSender<'_>> {
        ClusterSender::open(&self.archive, self.waits_for_cluster)
    }
}

/// Migrates the own index of an archive that searches a cluster, if an earlier release wrote it. One
/// of the cluster's writers then migrates the cluster too. Any other archive must not: a search would
/// publish its mail, and lock out the writers that still run the earlier release.
pub(crate) fn migrate_in_cluster(
    archive: &Archive,
    listener: &mut dyn FnMut(IndexEvent),
) -> Result<()> {
    match migration::migrate(archive, archive.derivation, listener) {
        Ok(true) => {}
        // The cluster can answer without it.
        Ok(false) | Err(IndexError::Io { .. }) => return Ok(()),
        Err(error) => return Err(error.into()),
    }
    if let Some(writer) = cluster_writer(archive, true)?
        && writer.has_written()?
    {
        let locked = ArchiveWriter::lock(archive, |_| true)?;
        locked
            .sender()?
            .send(WriteScope::Changes, IndexSummary::default(), listener)?;
    }
    Ok(())
}
