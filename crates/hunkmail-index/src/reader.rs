//! An archive's records at one moment, in whichever engine its settings name. Only here and in
//! `writer` does it matter which.

use std::ops::Deref;
use std::sync::Arc;

use hunkmail_cluster::{Client, Discrepancy, Reader, Writer, WriterState};
use hunkmail_engine::stored::census::Census;
use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Id, Record};
use rustc_hash::FxHashSet;

use crate::archive::{Archive, MailmapTimes};
use crate::check::Difference;
use crate::cluster::holdings::Held;
use crate::cluster::identity::writer_name;
use crate::derivation::DERIVATION_VERSION;
use crate::disk::generation::FORMAT;
use crate::embedded::{Embedded, SourceFile, latest_commit};
use crate::error::{Error, Result};

/// Later writes do not change what it finds. Searches go through the [`Records`] that it
/// dereferences to.
pub struct Index(Engine);

enum Engine {
    Embedded(Embedded),
    Cluster(Remote),
}

struct Remote {
    archive: Archive,
    reader: Reader,
    records: Records,
    mailmap_times: MailmapTimes,
    /// The archive's own index has changes that the cluster has not acknowledged.
    has_unsent: bool,
}

/// The cluster that an index is in.
pub struct ClusterStatus<'a> {
    /// Its nodes, with the archive's name.
    pub address: String,
    /// The archives that write to it.
    pub writers: &'a [WriterState],
}

impl Deref for Index {
    type Target = Records;

    fn deref(&self) -> &Records {
        match &self.0 {
            Engine::Embedded(index) => index,
            Engine::Cluster(remote) => &remote.records,
        }
    }
}

impl Index {
    /// The archive's records as they are now.
    pub fn open(archive: &Archive) -> Result<Index> {
        Ok(Index(match archive.cluster()? {
            None => Engine::Embedded(Embedded::open(archive)?),
            Some(address) => {
                Engine::Cluster(Remote::open(archive, &Client::for_reading(address)?)?)
            }
        }))
    }

    /// The archive that this is the index of.
    pub fn archive(&self) -> &Archive {
        match &self.0 {
            Engine::Embedded(index) => index.archive(),
            Engine::Cluster(remote) => &remote.archive,
        }
    }

    /// Whether nothing has been written since it was opened.
    pub fn is_current(&self) -> bool {
        match &self.0 {
            Engine::Embedded(index) => index.is_current(),
            Engine::Cluster(remote) => {
                remote.mailmap_times == remote.archive.mailmap_times() && remote.reader.is_current()
            }
        }
    }

    /// The number of its format. A cluster's writers all have the latest.
    pub fn format(&self) -> u32 {
        match &self.0 {
            Engine::Embedded(index) => index.format(),
            Engine::Cluster(_) => FORMAT,
        }
    }

    /// Whether its format keeps [`SourceFile::notices`].
    pub fn counts_notices(&self) -> bool {
        self.format() == FORMAT
    }

    /// Whether an `index` is still running or was interrupted, so that some mail is missing.
    pub fn is_unfinished(&self) -> bool {
        match &self.0 {
            Engine::Embedded(index) => index.is_unfinished(),
            Engine::Cluster(remote) => {
                let is_behind = |writer: &WriterState| writer.is_running || writer.refused > 0;
                remote.has_unsent || remote.reader.writers().iter().any(is_behind)
            }
        }
    }

    /// The number of records.
    pub fn record_count(&self) -> Result<u64> {
        match &self.0 {
            Engine::Embedded(index) => Ok(index.record_count()),
            Engine::Cluster(remote) => Ok(remote.reader.record_count()?),
        }
    }

    /// The size of the index's files, without replicas.
    pub fn bytes_on_disk(&self) -> Result<u64> {
        match &self.0 {
            Engine::Embedded(index) => Ok(index.bytes_on_disk()),
            Engine::Cluster(remote) => Ok(remote.reader.bytes()?),
        }
    }

    /// How many records there are of each sort.
    pub fn census(&self) -> Result<Census> {
        match &self.0 {
            Engine::Embedded(index) => index.census(),
            Engine::Cluster(remote) => Ok(remote.reader.census()?),
        }
    }

    /// `None` for an index on the archive's own disk.
    pub fn cluster_status(&self) -> Option<ClusterStatus<'_>> {
        let Engine::Cluster(Remote { reader, .. }) = &self.0 else {
            return None;
        };
        Some(ClusterStatus {
            address: reader.address().to_string(),
            writers: reader.writers(),
        })
    }

    /// The files and repositories that this archive has read, by name.
    pub fn source_files(&self) -> Result<Vec<SourceFile>> {
        match &self.0 {
            Engine::Embedded(index) => index.source_files(),
            Engine::Cluster(remote) => match remote.own_index()? {
                Some(own) => own.source_files(),
                None => Ok(Vec::new()),
            },
        }
    }

    /// The mail of each record, from the first of this archive's sources that still has it.
    pub fn raw_mails(&self, records: &[Record]) -> Vec<Result<Vec<u8>>> {
        match &self.0 {
            Engine::Embedded(index) => index.raw_mails(records),
            Engine::Cluster(remote) => remote.raw_mails(records),
        }
    }

    /// Fails if the archive's own index is damaged. Otherwise says where that differs from the
    /// sources, and from the cluster.
    pub fn check(&self) -> Result<Vec<Difference>> {
        match &self.0 {
            Engine::Embedded(index) => index.check(),
            Engine::Cluster(remote) => remote.check(),
        }
    }

    /// Adds to the ids all that took their places. Each alias is stored before its new id is.
    pub(crate) fn add_successors(&self, ids: &mut FxHashSet<Id>) -> Result<()> {
        match &self.0 {
            Engine::Embedded(index) => index.archive().aliases().add_successors(ids),
            Engine::Cluster(remote) => {
                let old = Vec::from_iter(ids.iter().copied());
                ids.extend(remote.reader.successors(&old)?);
                Ok(())
            }
        }
    }
}

impl Remote {
    fn open(archive: &Archive, client: &Arc<Client>) -> Result<Remote> {
        let reader = Reader::open(client, DERIVATION_VERSION)?;
        let mut has_unsent = false;
        if let Some(commit) = latest_commit(archive)? {
            let name = writer_name(archive)?;
            let has_sent = |writer: &WriterState| writer.name == name && writer.commit == commit;
            has_unsent = !reader.writers().iter().any(has_sent);
        }
        Ok(Remote {
            archive: archive.clone(),
            records: Records::with_mailmap(reader.engine(), &archive.mailmap_files()),
            reader,
            mailmap_times: archive.mailmap_times(),
            has_unsent,
        })
    }

    /// A mere reader has none.
    fn own_index(&self) -> Result<Option<Embedded>> {
        match Embedded::open(&self.archive) {
            Err(Error::NoIndex(_)) => Ok(None),
            own => own.map(Some),
        }
    }

    /// A path that another writer names means nothing on this machine.
    fn raw_mails(&self, records: &[Record]) -> Vec<Result<Vec<u8>>> {
        let own = self.own_index();
        let mut mails = Vec::new();
        let mut held = Vec::new();
        let mut positions = Vec::new();
        for (position, record) in records.iter().enumerate() {
            let found = match &own {
                Ok(Some(own)) => own.with_id(record.id, Detail::Head).map_err(Error::from),
                Ok(None) => Ok(None),
                Err(error) => Err(Error::SourceUnavailable(format!(
                    "of {}: {error}",
                    record.id
                ))),
            };
            match found {
                Ok(own_record) => {
                    positions.extend(own_record.as_ref().and(Some(position)));
                    held.extend(own_record);
                    mails.push(Err(Error::Elsewhere(record.id)));
                }
                Err(error) => mails.push(Err(error)),
            }
        }
        if let Ok(Some(own)) = own {
            for (position, mail) in positions.into_iter().zip(own.raw_mails(&held)) {
                mails[position] = mail;
            }
        }
        mails
    }

    fn check(&self) -> Result<Vec<Difference>> {
        let own = Embedded::open(&self.archive)?;
        let mut differences = own.check()?;
        let name = writer_name(&self.archive)?;
        let Discrepancy { missing, stale } =
            Writer::compare(self.reader.client(), &name, &Held::in_index(&own)?)?;
        if missing + stale > 0 {
            differences.push(Difference::Cluster { missing, stale });
        }
        Ok(differences)
    }
}
