//! The archive as one of a cluster's writers.
//!
//! It reads its sources into its own index as ever, so the ledger, the copies, the aliases and the
//! upgrades are the same with a cluster and without. What that index holds is then sent on.

use hunkmail_cluster::{Client, ClusterEvent, ClusterWriter, WriteScope};
use hunkmail_index::{EmbeddedIndex, IndexEvent, IndexSummary};

use crate::archive::Archive;
use crate::error::Result;
use crate::identity::{WriterIdentity, writer_name};

/// In `index/`. It lists the records that the cluster has acknowledged.
const SENT_FILE: &str = "cluster-receipt";

/// It sends nothing for an archive without a cluster.
pub struct ClusterSender<'a> {
    archive: &'a Archive,
    writer: Option<ClusterWriter>,
}

impl ClusterSender<'_> {
    /// Fails unless the cluster answers, and the archive has a right to its name there. The caller
    /// must hold the archive's lock.
    pub fn open(archive: &Archive, waits: bool) -> Result<ClusterSender<'_>> {
        let writer = cluster_writer(archive, waits)?;
        if let Some(writer) = &writer {
            let identity = WriterIdentity::of(archive)?;
            writer.probe(&identity)?;
            identity.save()?;
        }
        Ok(ClusterSender { archive, writer })
    }

    /// Returns the summary of the archive's own write, with the cluster's figures added.
    pub fn send(
        self,
        scope: WriteScope,
        mut summary: IndexSummary,
        listener: &mut dyn FnMut(IndexEvent),
    ) -> Result<IndexSummary> {
        if let Some(writer) = self.writer {
            let own = EmbeddedIndex::open(self.archive, writer.derivation)?;
            let mut identity = WriterIdentity::of(self.archive)?;
            writer.publish(&mut identity, &own, scope, &mut |event| {
                pass_on(event, &mut summary, listener)
            })?;
            summary.total = writer.record_count()?;
        }
        Ok(summary)
    }
}

/// Withdraws all that the writer of this name has sent to the archive's cluster, and frees the name.
/// `None` for an archive without a cluster.
pub fn retire_writer(
    archive: &Archive,
    name: &str,
    waits: bool,
    listener: &mut dyn FnMut(IndexEvent),
) -> Result<Option<IndexSummary>> {
    let Some(mut writer) = cluster_writer(archive, waits)? else {
        return Ok(None);
    };
    writer.name = name.into();
    let mut summary = IndexSummary::default();
    writer.retire(&mut |event| pass_on(event, &mut summary, listener))?;
    summary.total = writer.record_count()?;
    Ok(Some(summary))
}

/// `None` for an archive without a cluster.
pub fn cluster_writer(archive: &Archive, waits: bool) -> Result<Option<ClusterWriter>> {
    let Some(address) = archive.cluster()? else {
        return Ok(None);
    };
    let client = if waits {
        Client::for_writing(address)?
    } else {
        Client::for_reading(address)?
    };
    Ok(Some(ClusterWriter {
        client,
        name: writer_name(archive)?,
        sent_file: archive.index_folder().join(SENT_FILE),
        derivation: archive.derivation.version,
        relations: archive.derivation.relations,
        waits,
    }))
}

fn pass_on(event: ClusterEvent, summary: &mut IndexSummary, listener: &mut dyn FnMut(IndexEvent)) {
    match event {
        ClusterEvent::Waiting => {
            listener(IndexEvent::Waiting(
                "another machine, which is rebuilding the index",
            ));
        }
        ClusterEvent::Sent(records) => {
            summary.sent += records;
            listener(IndexEvent::Step(&format!(
                "{} sent to the cluster",
                summary.sent
            )));
        }
        ClusterEvent::Copied(records) => {
            listener(IndexEvent::Step(&format!(
                "{records} copied to the cluster's next index"
            )));
        }
        ClusterEvent::Recomputing => listener(IndexEvent::Step("joining threads in the cluster")),
        ClusterEvent::Compacting => listener(IndexEvent::Step("compacting the cluster's index")),
        ClusterEvent::Refused(refusal) => {
            summary.failed += 1;
            listener(IndexEvent::Failed(&refusal));
        }
    }
}
